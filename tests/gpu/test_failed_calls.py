"""Each place that calls CUDA or cuBLAS fails in turn, once."""

import re

from running import FAILED, IPC, MANAGED, SAMPLES, Cases, device, needs, probe
from sites import sites_of

setUpModule = device


def check(sample, site):
    number, error = 999, "cudaErrorUnknown"
    if site.call.startswith("cublas"):
        number, error = 14, "CUBLAS_STATUS_INTERNAL_ERROR"
    for _ in range(10):  # Which thread gets a task is up to OpenMP.
        done = probe(sample, fault=f"error {number}", site=site.selector, once=True)
        if done.victim:
            break
    done.expect(FAILED, error)
    # The source's name can differ from the library's: cudaMallocHost calls cudaHostAlloc.
    named = re.match(r"(?:worker .*? failed: )?(\w+)", done.reason)[1]
    if site.is_launch:  # Its place can be the kernel's own, and not that of the launch.
        assert not named.startswith("cuda"), f"a later call is blamed: {done.reason}"
    else:
        assert named in site.source(sample), done.reason
    if site.role == "worker":
        done.expect(FAILED, f"(process {done.victim})")


class FailedCalls(Cases):
    def test_every_site(self):
        self.check_each(check, [(sample, site) for sample in SAMPLES for site in sites_of(sample)])

    @needs(IPC)
    def test_the_sites_include_workers_and_driver_calls(self):
        found = {(site.role, site.call) for site in sites_of(IPC)}
        self.assertIn(("worker", "cudaMemPoolImportPointer"), found)
        self.assertIn(("parent", "cuDeviceGetAttribute"), found)

    @needs(MANAGED)
    def test_the_sites_include_threads(self):
        found = {(site.role, site.call) for site in sites_of(MANAGED)}
        self.assertIn(("thread", "cudaSetDevice"), found)
