"""Properties of the reader of logs, on logs that are put together and damaged at random.

ROUNDS=100000 in the environment makes this a fuzzer.
"""

import json
import os
import random
from pathlib import Path

from reporting import ReportTest

# isort: split
from catalogue.errors import CatalogueError
from catalogue.fleet import logs
from catalogue.fleet.documents import documents
from catalogue.fleet.fleet import Fleet

from .fleets import NOW, report, single
from .test_logs import labelled

ROUNDS = int(os.environ.get("ROUNDS", "200"))
REPORTS = [report("a", 100, 100), report("b", 100), single("c", NOW), single("d", NOW)]
PIECES = [*'{}[]":,\\ \t', "job", '"job"', '{"a":', '{"a":1}', '[{"a":1}', "7", "null", "é", "\0"]
VALUES = [None, True, -1, 0, 0.5, 1e300, float("nan"), "", "x", [], [1], {}, {"x": {}}]


def noise(rng):
    """A line of another program, full of what looks like JSON."""
    return f"INFO {''.join(rng.choices(PIECES, k=rng.randrange(12)))} done\n"


def spoil(rng, value):
    """Replaces or removes one member, at any depth."""
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if value[key] and isinstance(value[key], (dict, list)) and rng.random() < 0.9:
        spoil(rng, value[key])
    elif rng.random() < 0.2:
        del value[key]
    else:
        value[key] = rng.choice(VALUES)


class RandomLogs(ReportTest):
    def read(self, text):
        """The reports and the errors. Adding a report to a fleet must never raise."""
        file = Path(self.scratch, "log")
        file.write_bytes(text.encode())
        found = [each for block in logs.blocks(file) for each in documents(block)]
        reports = [each for each in found if not isinstance(each, CatalogueError)]
        for each in reports:
            Fleet().add(each)
        return [each.value for each in reports], len(found) - len(reports)

    def rounds(self):
        for seed in range(ROUNDS):
            rng = random.Random(seed)
            chosen = rng.choices(REPORTS, k=3)
            yield rng, chosen, [json.dumps(x, indent=rng.choice([None, 2])) for x in chosen]

    def test_other_output_changes_nothing(self):
        for rng, chosen, texts in self.rounds():
            before = (noise(rng).replace("\n", rng.choice("\n ")) for _ in texts)
            log = "".join(f"{each}{text}\n{noise(rng)}" for each, text in zip(before, texts))
            self.assertEqual(self.read(log), (chosen, 0), log)

    def test_labelled_pieces_of_any_length_are_joined(self):
        for rng, chosen, _ in self.rounds():
            log = labelled([json.dumps(each) for each in chosen], rng.randrange(1, 999))
            self.assertEqual(self.read(log), (chosen, 0), log)

    def test_a_report_that_is_cut_anywhere_is_an_error_and_hides_no_other(self):
        for rng, chosen, (first, cut, last) in self.rounds():
            log = f"{first}\n{cut[: rng.randrange(cut.index('s'), len(cut))]}\n{last}\n"
            self.assertEqual(self.read(log), ([chosen[0], chosen[2]], 1), log)

    def test_no_damage_to_a_report_hides_it_or_its_neighbours(self):
        for rng, chosen, (first, text, last) in self.rounds():
            if rng.random() < 0.5:
                start = rng.randrange(len(text))
                text = text[:start] + rng.choice(PIECES) + text[start + rng.randrange(9) :]
            else:
                spoil(rng, value := json.loads(text))
                text = json.dumps(value)
            log = f"{first}\n{text}\n{last}\n"
            reports, errors = self.read(log)
            self.assertEqual([reports[0], reports[-1]], [chosen[0], chosen[2]], log)
            self.assertGreaterEqual(len(reports) + errors, 3, log)
