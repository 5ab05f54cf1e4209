"""One README's nvcc line, at little cost: it preprocesses the sources, and links the build's own
objects in their place. nvcc_lines_in_full.py compiles some of them too."""

import os
import shlex
import sys
import unittest

from nvcc_lines import line_of, shell, top_folder
from pages import ROOT, SAMPLES

sys.path.insert(0, str(ROOT / "tools"))
from catalogue.metadata.entry import read_entry  # noqa: E402
from catalogue.metadata.nvcc import arguments  # noqa: E402
from catalogue.metadata.platforms import this_machine  # noqa: E402
from catalogue.metadata.recipe import SOURCE_SUFFIXES, make_recipe  # noqa: E402

SAMPLE = os.environ["CUDA_SAMPLE"]
ENTRY = read_entry(SAMPLES[SAMPLE] / "info.xml")
RECIPE = make_recipe(ENTRY, this_machine())


class NvccLine(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        # `native` needs a GPU.
        line = line_of(SAMPLE).replace("-arch=native", f"-arch=sm_{max(ENTRY.support.floor, 75)}")
        words = shell(line.replace("nvcc", r"printf '%s\n'", 1), ROOT).splitlines()
        cls.sources = [word for word in words if word.endswith(SOURCE_SUFFIXES)]
        cls.options = [word for word in words if word not in cls.sources]

    def nvcc(self, folder, *more):
        return shell(shlex.join(["nvcc", *self.options, *more]), folder)

    def test_it_names_the_sources_that_the_build_compiles(self):
        built = {*RECIPE.sources, *ROOT.glob("Common/helper_*.cpp")}
        self.assertCountEqual([ROOT / source for source in self.sources], built)

    def test_it_has_the_flags_and_libraries_of_info_xml(self):
        needed = arguments(RECIPE, this_machine())
        self.assertLessEqual(set(needed), set(self.options))

    def test_it_finds_every_header(self):
        with top_folder() as folder:
            for source in self.sources:
                if not source.startswith("Common/"):
                    self.nvcc(folder, "-M", source)

    def test_it_links_a_program_of_the_sample_s_name(self):
        objects = os.environ["CUDA_SAMPLE_OBJECTS"].split(":")
        with top_folder() as folder:
            self.nvcc(folder, *objects, os.environ["CUDA_SAMPLES_COMMON"])
            self.assertIn(f"Usage: {SAMPLE} ", shell(f"./{SAMPLE} --help", folder))
