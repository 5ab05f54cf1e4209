"""Machines on which a sample must stop before it computes. No call here reaches a real driver."""

import re
import unittest

from attributes import NUMBERS, faked
from running import (
    BARRIER,
    FAILED,
    GRAPH,
    IPC,
    MANAGED,
    SAMPLES,
    WAIVED,
    ZERO_COPY,
    needs,
    probe,
    small,
)

CAPABLE = {**dict.fromkeys(NUMBERS, 1), "compute_mode": 0, "compute_capability": 9}
CAPABLE["shared_memory_per_block"] = 48 * 1024
GIB = 2**30


def on_made_up_machine(sample, arguments=(), free_bytes=GIB, devices=1, driver=13000, **attributes):
    done = probe(
        sample,
        small(sample, *arguments),
        answers="made up",
        attributes=faked(**{**CAPABLE, **attributes}),
        free_bytes=free_bytes,
        devices=devices,
        driver=driver,
        log=True,
    )
    assert not [call for call in done.calls if "Alloc" in call.name or "Malloc" in call.name]
    return done


class StartUp(unittest.TestCase):
    def test_each_missing_feature_is_named(self):
        cases = [
            (ZERO_COPY, [], {"map_host_memory": 0}, "mapped host memory"),
            (ZERO_COPY, ["--use_generic_memory"], {"host_registration": 0}, "host registration"),
            (BARRIER, [], {"cooperative_launch": 0}, "cooperative launch"),
            (BARRIER, [], {"compute_capability": 6}, "compute capability 7.0"),
            (MANAGED, [], {"managed_memory": 0}, "managed memory"),
            (GRAPH, [], {"memory_pools": 0}, "memory pools"),
            (GRAPH, [], {"managed_memory": 0}, "managed memory"),
            (IPC, [], {"memory_pools": 0}, "memory pools"),
            (IPC, [], {"pool_handle_types": 0}, "file descriptors"),
            (IPC, [], {"interprocess_events": 0}, "interprocess events"),
            (IPC, [], {"unified_addressing": 0}, "unified addressing"),
            (IPC, [], {"compute_mode": 3}, "exclusive compute mode"),
        ]
        for sample, arguments, attributes, feature in cases:
            if sample in SAMPLES:
                with self.subTest(sample=sample, feature=feature):
                    on_made_up_machine(sample, arguments, **attributes).expect(WAIVED, feature)
                    strict = [*arguments, "--strict"]
                    on_made_up_machine(sample, strict, **attributes).expect(FAILED, feature)

    def test_each_trouble_with_the_driver_reads_differently(self):
        def reason(sample, code, error, driver):
            settings = {"fault": f"error {error}", "site": "parent cudaGetDeviceCount"}
            return probe(sample, answers="made up", driver=driver, **settings).expect(code).reason

        for sample in SAMPLES:
            with self.subTest(sample):
                self.assertEqual(reason(sample, WAIVED, 35, 0), "no NVIDIA driver is installed")
                self.assertRegex(reason(sample, FAILED, 35, 11040), r"CUDA 11\.4 .* CUDA 1\d\.\d")
                self.assertIn("no CUDA device", reason(sample, WAIVED, 100, 13000))
                self.assertIn("cudaErrorSystemDriverMismatch", reason(sample, FAILED, 803, 13000))

    @needs(MANAGED)
    def test_managed_memory_stops_at_half_of_what_is_free_and_at_one_gib(self):
        for order, free_bytes, need, limit in [
            (4096, 200 * 2**20, "128 MiB", "100 MiB"),
            (12000, 80 * GIB, "1.07 GiB", "1.00 GiB"),
        ]:
            done = on_made_up_machine(MANAGED, ["--tasks=1", f"--size={order}"], free_bytes)
            done.expect(FAILED, f"needs {need} of managed memory", f"limit is {limit}")

    def test_a_size_that_cannot_fit_gives_the_need_and_the_limit(self):
        cases = [(sample, "GPU", GIB) for sample in (ZERO_COPY, BARRIER, GRAPH, IPC)]
        cases += [(sample, "host", 2**62) for sample in (ZERO_COPY, GRAPH, IPC)]
        for sample, memory, free_bytes in cases:
            if sample in SAMPLES:
                with self.subTest(sample=sample, memory=memory):
                    done = on_made_up_machine(sample, [f"--size={2**40}"], free_bytes)
                    pattern = rf"needs [\d.]+ TiB of {memory} memory and the limit is [\d.]+ .iB"
                    self.assertTrue(re.search(pattern, done.expect(FAILED).reason), done.reason)
