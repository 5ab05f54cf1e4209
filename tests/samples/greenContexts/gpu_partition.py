"""A machine without green contexts still passes."""

from running import DRIVER_CALLS, FAILED, PASSED, Cases, clean_run, device, probe, version

setUpModule = device

NOT_SUPPORTED, INVALID_RESOURCE_CONFIGURATION = 801, 915


def expect_no_green(done):
    done.expect(PASSED)
    assert done.measured[-1] == "priority_long_total" and "green" not in done.measured
    assert list(done.left_out) == ["green", "green_total"], done.left_out


class Availability(Cases):
    def test_an_old_driver(self):
        expect_no_green(probe(driver=12040))

    def test_hopper_is_not_left_out(self):
        if version("compute_capability") != (9, 0) or device()["multiprocessors"] < 16:
            self.skipTest("this is no large Hopper GPU")
        if min(version("toolkit"), version("driver_cuda")) >= (12, 5):
            self.assertIn("green", clean_run().measured)


class DriverCalls(Cases):
    def setUp(self):
        if "green" not in clean_run().measured:
            self.skipTest("there are no green contexts here")

    def test_a_gpu_that_cannot_be_divided(self):
        self.check_each(
            lambda call, status: expect_no_green(probe(refusal=f"{call} {status}")),
            [
                ("cuDeviceGetDevResource", NOT_SUPPORTED),
                ("cuDevSmResourceSplitByCount", INVALID_RESOURCE_CONFIGURATION),
                ("cuDevResourceGenerateDesc", INVALID_RESOURCE_CONFIGURATION),
                ("cuGreenCtxCreate", NOT_SUPPORTED),
            ],
        )

    def test_any_other_failure_is_named(self):
        def check(call):
            probe(refusal=f"{call} 999").expect(FAILED, call, "CUDA_ERROR_UNKNOWN")

        self.check_each(check, [(call,) for call in DRIVER_CALLS])
