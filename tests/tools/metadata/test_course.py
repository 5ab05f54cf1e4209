"""The reading order, as each info.xml declares it."""

import json
import re

from scratch import REPOSITORY, ScratchTest, course

# isort: split
from catalogue.metadata import collection


class Course(ScratchTest):
    def test_places_are_numbers_and_a_sample_without_one_comes_last(self):
        for name, body in (("a", ""), ("B", ""), ("c", course(100)), ("d", course(20))):
            self.add_sample(name, body)
        self.assertEqual(re.findall(r"(?m)^\w+", self.tool("list")), ["d", "c", "a", "B"])
        self.tool("check", "--fix")
        for name, expected in (("c", (100, "Basics")), ("a", (None, None))):
            shown = json.loads(self.tool("show", "--json", name))
            self.assertEqual((shown["course_place"], shown["course_group"]), expected)

    def test_a_bad_place_is_refused(self):
        for body, expected in {
            course("first"): "'first': expected a whole number from 1",
            course(0): "expected a whole number",
            course("-5"): "expected a whole number",
            course("1.5"): "expected a whole number",
            course(1, ""): "expected a <group> and a <place>",
            "<course><group>Basics</group></course>": "expected a <group> and a <place>",
            course(1) + course(2): "already given",
        }.items():
            self.add_sample("one", body)
            self.assertRegex(self.tool("list", status=1), f"info.xml:5: .*{expected}")

    def test_check_finds_a_place_taken_twice_and_a_split_group(self):
        for name, body in (("a", course(1)), ("b", course(2, "Basic")), ("c", course(3))):
            self.add_sample(name, body)
        output = self.tool("check", "--fix", status=1)
        self.assertRegex(output, "c/info.xml:5: .*'Basics': .* split by .*b/info.xml:5: .*'Basic'")
        self.add_sample("b", course(1))
        self.assertRegex(self.tool("check", status=1), "b/info.xml:5: .*a/info.xml has this place")

    def test_what_a_readme_says_to_read_first_comes_first(self):
        entries = collection.read_all(REPOSITORY)
        names = [entry.name for entry in entries]
        found = 0
        for position, entry in enumerate(entries):
            text = " ".join((entry.folder / "README.md").read_text(encoding="utf-8").split())
            # The advice is one sentence, which ends at the first full stop before a space.
            for advice in re.findall(r"\b[Rr]ead ((?:(?!\. ).)*?) first\b", text):
                for name in set(re.findall(r"\[(\w+)\]\(", advice)).intersection(names):
                    self.assertIn(name, names[:position], entry.name)
                    found += 1
        self.assertGreater(found, 0)
