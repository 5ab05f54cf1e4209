"""Today's gpuCheck, on a made-up machine, writes every field that its released reports have."""

from promises import kinds, losses, read_json, stored, title
from stand_ins import CheckTest


def outline(report):
    """A sample's own object is left to other tests. Runs are told apart by their status."""
    return {
        **kinds(report),
        **{key: report[key] for key in ("schema", "program", "sample", "status")},
        "host": dict.fromkeys(report["host"]),  # Either may be a text or null.
        "options": dict.fromkeys(report.get("options", ())),
        "gpus": kinds(report["gpus"][0]),
        "runs": {run["status"]: kinds(run) for run in report["runs"]},
    }


class ReportFields(CheckTest):
    def test_a_pass_and_a_failure(self):
        today = {"passed": self.check(code=0)}
        self.stand_in("alpha", "kill -KILL $$")
        missing = "libcublas.so.13: cannot open shared object file: No such file or directory"
        self.stand_in(
            "beta", f"echo 'error while loading shared libraries: {missing}' >&2; exit 127"
        )
        today["failed"] = self.check(code=1)
        for file in stored("gpuCheck/*.json"):
            with self.subTest(title(file)):
                released = read_json(file)
                self.assertEqual(losses(outline(released), outline(today[released["status"]])), [])
