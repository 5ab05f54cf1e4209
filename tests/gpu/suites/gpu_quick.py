"""The quick run, with a log of its calls. CTest runs this first, and the other suites read it."""

import os
import pickle
import unittest

from running import PASSED, QUICK_RUN, clean_run, device, probe


class Quick(unittest.TestCase):
    def test_it_passes(self):
        strict = {"CUDA_SAMPLES_STRICT": os.environ.get("CUDA_SAMPLES_STRICT", "")}
        done = probe(log=True, environment=strict, room=None)
        QUICK_RUN.parent.mkdir(parents=True, exist_ok=True)
        QUICK_RUN.write_bytes(pickle.dumps(done))
        device()
        clean_run().expect(PASSED)
