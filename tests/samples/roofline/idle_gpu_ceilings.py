"""The ceilings and the ridge follow from the tables, and the sweeps show what they claim."""

from running import PASSED, Cases, device, probe, quick, run

setUpModule = device


class Ceilings(Cases):
    def test_a_plain_run(self):
        result = run([]).expect(PASSED).result
        rates = {form["name"]: form["rate"] for form in result["measurements"]}
        arithmetic = max(rate for name, rate in rates.items() if name.startswith("fma_"))
        expected = {
            "memory_ceiling_gb_per_second": rates["tuned"],
            "arithmetic_ceiling_gflop_per_second": arithmetic,
            "ridge_flop_per_byte": arithmetic / rates["tuned"],
        }
        self.assertEqual(result["observations"].keys(), expected.keys())
        for name, value in expected.items():
            self.assertAlmostEqual(result["observations"][name] / value, 1, msg=name)
        # These bounds are wide, so that only a sweep that has lost its effect fails.
        self.assertTrue(0.5 < expected["ridge_flop_per_byte"] < 256, expected)
        self.assertLess(result["ratios"]["by_lane_vs_by_warp"], 0.75)
        self.assertGreater(result["ratios"]["warps_full_vs_warps_4"], 1.1)
        self.assertGreater(result["ratios"]["loads_16_vs_warps_4"], 1.1)

    def test_part_of_a_sweep_gives_no_ceilings(self):
        done = run(quick("--form=tuned", "--form=fma_2")).expect(PASSED)
        self.assertEqual(done.result["observations"], {})
        self.assertEqual(probe(form="fma_2048", spoil="last").result["observations"], {})
