"""The deadline for a worker's answer. On a busy machine, a sound worker could miss these."""

import os
import signal
import time

from processes import TWO_WORKERS, ProcessCases, site_of
from running import FAILED, PASSED, device, run

setUpModule = device


class Deadlines(ProcessCases):
    def test_a_stopped_worker_is_named_at_the_deadline(self):
        def check(site):
            done = self.signal_at(site, signal.SIGSTOP, "--deadline=4")
            done.expect(FAILED, f"(process {done.victim}) did not answer within 4 s")

        calls = ["cudaSetDevice", "cudaMemPoolImportPointer", "cudaIpcGetEventHandle"]
        calls += ["cudaStreamWaitEvent", "cudaEventRecord", "cudaMemcpyAsync", "cudaFreeAsync"]
        calls += ["cudaHostUnregister"]
        self.check_each(check, [(site_of("worker", call),) for call in calls])

    def test_a_pause_longer_than_the_deadline(self):
        def pause(process):
            for number, seconds in [(0, 2), (signal.SIGSTOP, 3.5), (signal.SIGCONT, 0)]:
                os.killpg(process.pid, number)
                time.sleep(seconds)

        arguments = [*TWO_WORKERS, "--deadline=3", "--repeats=40"]
        run(arguments, meanwhile=pause).expect(PASSED)
