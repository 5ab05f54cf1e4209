"""Each place that calls CUDA, cuBLAS or cuSPARSE fails in turn, once."""

import re

from running import ENTRY, FAILED, Cases, device, probe
from sites import CHEVRON_LAUNCHES, sites

setUpModule = device


def check(site):
    number, error = 999, "cudaErrorUnknown"
    if site.call.startswith("cublas"):
        number, error = 14, "CUBLAS_STATUS_INTERNAL_ERROR"
    elif site.call.startswith("cusparse"):
        number, error = 7, "CUSPARSE_STATUS_INTERNAL_ERROR"
    elif re.match("cu[A-Z]", site.call):
        error = "CUDA_ERROR_UNKNOWN"
    for _ in range(10):  # Which thread gets a task can be up to OpenMP.
        done = probe(fault=f"error {number}", site=site.selector, once=True)
        if done.victim:
            break
    done.expect(FAILED, error)
    blame = re.match(r"(?:[\w ]+: )?(?:worker .*? failed: )?(\w+).* at (\S+):(\d+): ", done.reason)
    assert blame, done.reason
    named, file, line = blame.groups()
    if site.call in CHEVRON_LAUNCHES and not site.in_library:
        # Its place can be the kernel's own, and not that of the launch.
        assert not named.startswith("cuda"), f"a later call is blamed: {done.reason}"
    else:
        # The source's name can differ from the library's: cudaMallocHost calls cudaHostAlloc.
        near = abs(int(line) - site.line) <= 2
        is_named = named == site.call.removesuffix("ByVersion")
        assert file == site.file.name and (near or is_named), done.reason
    if site.role == "worker":
        done.expect(FAILED, f"(process {done.victim})")


class FailedCalls(Cases):
    def test_every_site(self):
        # CUB answers for its own queries. Its launches show that the sample reads its status.
        ours = [s for s in sites() if s.is_launch or not s.in_library]
        if ENTRY.name != "harness_fixture":  # That one tries Common's places for all.
            ours = [site for site in ours if site not in sites("harness_fixture")]
        # The harness looks there only for a refused launch. The learner fixture tests that.
        sweeping = ("cudaGetLastError", "helper_bench.cpp")
        self.check_each(check, [(s,) for s in ours if (s.call, s.file.name) != sweeping])
