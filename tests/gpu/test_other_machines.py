"""Real runs on a GPU that is made to look like a lesser one, or given another GPU's code."""

from attributes import faked
from running import (
    BARRIER,
    FAILED,
    IPC,
    MANAGED,
    PASSED,
    SAMPLES,
    WAIVED,
    ZERO_COPY,
    Cases,
    device,
    needs,
    probe,
    run,
    small,
)

setUpModule = device

ATTACH_HOST, ATTACH_SINGLE = 2, 4


def names(done):
    return [measurement["name"] for measurement in done.result["measurements"]]


def check_ownership(calls):
    """Replays a log as a device without concurrent access would. Returns the uses that it saw."""
    stream_of_handle, owner, returning = {}, {}, {}
    uses = {"cpu": 0, "gpu": 0}
    for call in calls:
        if call.name == "cudaMallocManaged":
            assert call.arguments[2] == ATTACH_HOST, "an allocation starts as everyone's"
        elif call.name == "cublasSetStream_v2":
            handle, stream = call.arguments
            stream_of_handle[handle] = stream
        elif call.name == "cudaStreamAttachMemAsync":
            stream, memory, _, flags = call.arguments
            assert flags in (ATTACH_HOST, ATTACH_SINGLE)
            owner[memory] = stream
            returning[memory] = flags == ATTACH_HOST
        elif call.name == "cudaStreamSynchronize":
            owner = {m: s for m, s in owner.items() if s != call.arguments[0] or not returning[m]}
        elif call.name == "cublasDgemv_v2":
            handle, memory = call.arguments[0], call.arguments[5]
            attached = owner.get(memory) == stream_of_handle[handle] and not returning[memory]
            assert attached, "the GPU uses a task that is not attached to its stream"
            uses["gpu"] += 1
        elif call.name == "touch":
            assert call.arguments[0] not in owner, "the CPU uses a task that a stream owns"
            uses["cpu"] += 1
    return uses


class OtherMachines(Cases):
    @needs(ZERO_COPY)
    def test_without_host_registration_the_other_form_runs(self):
        done = probe(ZERO_COPY, attributes=faked(host_registration=0)).expect(PASSED)
        self.assertIn("mapped", names(done))
        self.assertNotIn("registered", names(done))
        self.assertIn("host registration", done.result["notes"][0])

    @needs(IPC)
    def test_without_host_registration_frames_are_staged_unpinned(self):
        done = probe(IPC, attributes=faked(host_registration=0), log=True).expect(PASSED)
        self.assertNotIn("cudaHostRegister", [call.name for call in done.calls])

    @needs(IPC)
    def test_a_pool_that_is_advertised_and_refused(self):
        for error in (1, 801):
            done = probe(IPC, fault=f"error {error}", site="parent cudaMemPoolCreate")
            done.expect(WAIVED, "exportable memory pools")

    @needs(MANAGED)
    def test_without_concurrent_access_each_task_is_attached_first(self):
        attributes = faked(concurrent_managed_access=0)
        calls = probe(MANAGED, attributes=attributes, log=True).expect(PASSED).calls
        self.assertEqual([call for call in calls if "Prefetch" in call.name], [])
        self.assertGreater(min(check_ownership(calls).values()), 0)
        for needed in ("cudaStreamAttachMemAsync", "cudaStreamSynchronize"):
            with self.assertRaises(AssertionError):
                check_ownership([call for call in calls if call.name != needed])

    @needs(BARRIER)
    def test_few_multiprocessors_or_little_shared_memory(self):
        def check(multiprocessors, kibibytes):
            attributes = faked(
                multiprocessors=multiprocessors, shared_memory_per_block=kibibytes * 1024
            )
            done = probe(
                BARRIER, ["--size=1000003", "--repeats=1"], attributes=attributes, log=True
            )
            launch = next(c for c in done.expect(PASSED).calls if "Cooperative" in c.name)
            assert launch.arguments[4] < kibibytes * 1024

        self.check_each(check, [(count, size) for count in (1, 3) for size in (2, 16, 48)])

    @needs(BARRIER)
    def test_sizes_around_what_the_cache_holds(self):
        def check(size):
            arguments = [f"--size={size}", "--repeats=1"]
            probe(BARRIER, arguments, attributes=faked(multiprocessors=1)).expect(PASSED)

        # One row, a full shared memory, full registers, and both, on an H100.
        sizes = [480 * 4 * rows + more for rows in (1, 7, 12, 19) for more in (-1, 0, 1, 4)]
        self.check_each(check, [(size,) for size in sizes])

    def test_code_for_older_architectures(self):
        def check(sample, architecture):
            arguments = ["--repeats=1"] if sample == BARRIER else small(sample)
            done = run(sample, arguments, f"ptx{architecture}").expect(PASSED)
            if sample == BARRIER:
                assert f"compute_{architecture}" in done.result["notes"][0]

        newest = 10 * float(device()["compute_capability"])
        self.check_each(check, [(s, a) for s in SAMPLES for a in (75, 80) if a <= newest])

    @needs(BARRIER)
    def test_a_binary_with_no_code_for_this_gpu(self):
        if device()["compute_capability"] == "7.5":
            self.skipTest("the binary has code for this GPU")
        done = run(BARRIER, small(BARRIER), "sass75")
        done.expect(FAILED, "no code that this GPU can load", "-DCMAKE_CUDA_ARCHITECTURES=native")
