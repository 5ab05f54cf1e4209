"""What the tests of processes share.

running.execute fails any run that leaves a process. The sockets have no names, so they go with it.
"""

import time
from pathlib import Path

from running import ENTRY, Cases, probe, quick
from sites import sites

TWO_WORKERS = quick("--processes=2")


def stages(role):
    """The first use of each call, in the basic step and again after it."""
    own = [site for site in sites() if site.role == role]
    return list(
        {(site.call, site.file.stem == ENTRY.name): site for site in reversed(own)}.values()
    )


def site_of(role, call):
    """The later of those."""
    return max((site for site in stages(role) if site.call == call), key=sites().index)


def driver_files():
    return set(Path("/dev/shm").glob("*cuda*"))


class ProcessCases(Cases):
    def setUp(self):
        self.files_before = driver_files()

    def tearDown(self):
        # A run of the sample by another test has such files too, but only for a moment.
        new, deadline = driver_files() - self.files_before, time.monotonic() + 20
        while (new := new & driver_files()) and time.monotonic() < deadline:
            time.sleep(0.1)
        self.assertEqual(new, set())

    def signal_at(self, site, number, *options):
        arguments = [*TWO_WORKERS, *options]
        done = probe(arguments, fault=f"signal {number:d}", site=site.selector, once=True)
        assert done.victim, f"the run never reached {site}: {done.output}"
        return done
