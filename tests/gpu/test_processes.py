"""streamOrderedAllocationIPC's processes, killed, stopped and crowded.

running.execute fails any run that leaves a process. The sockets have no names, so they go with it.
"""

import os
import signal
import tempfile
from pathlib import Path

from running import (
    FAILED,
    IPC,
    PASSED,
    Cases,
    device,
    execute,
    needs,
    probe,
    program,
    run,
    small,
)
from sites import sites_of

setUpModule = device

TWO_WORKERS = small(IPC, "--processes=2")


def stages(role):
    """The first use of each call: from the start, through handshake and frames, to the end."""
    sites = [site for site in sites_of(IPC) if site.role == role]
    return list({site.call: site for site in reversed(sites)}.values())


def site_of(role, call):
    return next(site for site in stages(role) if site.call == call)


def driver_files():
    return set(Path("/dev/shm").glob("cuda*"))


@needs(IPC)
class Processes(Cases):
    def setUp(self):
        self.files_before = driver_files()

    def tearDown(self):
        self.assertEqual(driver_files() - self.files_before, set())

    def signal_at(self, site, number, *options):
        arguments = [*TWO_WORKERS, *options]
        done = probe(IPC, arguments, fault=f"signal {number:d}", site=site.selector, once=True)
        assert done.victim, f"the run never reached {site}: {done.output}"
        return done

    def test_a_killed_worker_is_named_at_once(self):
        def check(site):
            # A parent that waited for this deadline would run into the test's own.
            done = self.signal_at(site, signal.SIGKILL, "--deadline=3600")
            done.expect(FAILED, f"(process {done.victim}) was killed by signal 9")

        self.check_each(check, [(site,) for site in stages("worker")])

    def test_a_stopped_worker_is_named_at_the_deadline(self):
        def check(site):
            done = self.signal_at(site, signal.SIGSTOP, "--deadline=6")
            done.expect(FAILED, f"(process {done.victim}) did not answer within 6 s")

        calls = ["cudaSetDevice", "cudaMemPoolImportPointer", "cudaIpcGetEventHandle"]
        calls += ["cudaStreamWaitEvent", "cudaEventRecord", "cudaMemcpyAsync", "cudaFreeAsync"]
        calls += ["cudaHostUnregister"]
        self.check_each(check, [(site_of("worker", call),) for call in calls])

    def test_the_workers_end_with_their_parent(self):
        def check(call, number):
            assert self.signal_at(site_of("parent", call), number).code == -number

        calls = [
            "cudaMemPoolExportToShareableHandle",
            "cudaMemPoolExportPointer",
            "cudaIpcGetEventHandle",
        ]
        calls += ["cudaIpcOpenEventHandle", "cudaStreamWaitEvent", "cudaHostUnregister"]
        self.check_each(check, [(c, n) for c in calls for n in (signal.SIGKILL, signal.SIGINT)])

    def test_eight_at_once(self):
        self.check_each(lambda: run(IPC, TWO_WORKERS).expect(PASSED), [()] * 8)

    def test_twenty_in_a_row(self):
        for _ in range(20):
            run(IPC, small(IPC)).expect(PASSED)

    def test_the_most_workers(self):
        run(IPC, small(IPC, "--processes=8")).expect(PASSED)

    def test_other_ways_to_start(self):
        arguments = ["--json", *TWO_WORKERS]
        with tempfile.TemporaryDirectory() as folder:
            link = Path(folder, "another name")
            link.symlink_to(program(IPC))
            path = {"PATH": folder + os.pathsep + os.environ["PATH"]}
            execute([link, *arguments]).expect(PASSED)
            execute([link.name, *arguments], path).expect(PASSED)
        run(IPC, TWO_WORKERS, cwd="/proc").expect(PASSED)  # Not even root can make a file there.

    def test_no_descriptor_is_left_open(self):
        def open_at_exit(*options):
            done = probe(IPC, small(IPC, *options), log=True).expect(PASSED)
            return {(call.role, *call.arguments) for call in done.calls if call.name == "exit"}

        # The driver keeps some of its own, but those do not grow with the workers or the repeats.
        counts = open_at_exit()
        self.assertEqual(len(counts), 2)
        self.assertEqual(open_at_exit("--processes=3", "--repeats=4"), counts)
        self.assertEqual({ours for _, _, ours in counts}, {0})

    def test_a_delayed_producer_changes_nothing(self):
        probe(IPC, TWO_WORKERS, delay=300).expect(PASSED)
        # The delay is long enough to matter: without its wait, a worker reads too soon.
        done = probe(IPC, TWO_WORKERS, delay=300, fault="skip", site="worker cudaStreamWaitEvent")
        done.expect(FAILED, "elements are wrong")
