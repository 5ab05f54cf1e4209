"""Step 4 reads as little as the lesson says, and step 5 copies asynchronously. Both keep their
arrays in registers."""

import re
import tempfile
import unittest
from pathlib import Path

from compiling import compile_source
from running import FOLDER, ROOT


def ptx_of(name, architecture):
    lesson = (FOLDER / name).read_text("utf-8").partition("// ---- Checking")[0]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "lesson.cu")
        source.write_text(lesson, "utf-8")
        options = ["-ptx", f"-arch=compute_{architecture}", "-I", FOLDER, "-I", ROOT / "Common"]
        return compile_source(source, *options).decode()


class Ptx(unittest.TestCase):
    def test_step_5_loads_no_pixel_into_a_register(self):
        ptx = ptx_of("async.cu", 80)
        self.assertEqual(ptx.count("cp.async.wait_group 0"), 14)  # 7 radii, 2 heights.
        self.assertNotIn("ld.global", ptx)
        self.assertNotIn(".local", ptx)

    def test_step_4_at_each_radius(self):
        ptx = ptx_of("imageBlur.cu", 75)
        self.assertNotIn(".local", ptx)
        for radius in range(1, 8):
            with self.subTest(radius):
                kernel = re.search(rf"(?s)\.entry \w*coarseKernelILi{radius}E.*?\n}}", ptx)[0]
                side = 2 * radius + 1
                self.assertEqual(kernel.count("ld.shared"), (16 + 2 * radius) * side)
                self.assertEqual(kernel.count("fma.rn"), 16 * side * side)
