"""Each way to get mapped memory works without the other."""

from machines import faked
from running import PASSED, Cases, device, probe, quick, run

setUpModule = device


class Registration(Cases):
    def test_generic_memory_alone(self):
        done = run(quick("--use_generic_memory")).expect(PASSED)
        self.assertIn("registered_vs_link", done.result["ratios"])
        self.assertNotIn("mapped", done.measured)

    def test_a_device_that_cannot_register(self):
        done = probe(attributes=faked(cudaDevAttrHostRegisterSupported=0)).expect(PASSED)
        self.assertIn("mapped", done.measured)
        self.assertNotIn("registered", done.measured)
        self.assertIn("host registration", done.left_out["registered"])
