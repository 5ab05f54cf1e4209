"""Every exported lesson, with its example and its calls.cu, builds into a single program."""

import os
import shlex
import sys
import tempfile
import unittest
from pathlib import Path

from gathering import ROOT, gather

sys.path.append(str(ROOT / "tests/docs"))
from nvcc_lines import shell  # noqa: E402

# Only PTX, to be quick. With 90a, it has the code that stands under the most conditions.
ARCHITECTURE = "-gencode=arch=compute_90a,code=compute_90a"


class OneProgram(unittest.TestCase):
    def test_all_lessons_and_their_callers(self):
        with tempfile.TemporaryDirectory() as folder:
            source, commands = gather(os.environ["CUDA_SAMPLES"].split(":"), Path(folder))
            options = {}
            for name, command in commands.items():
                for word in shlex.split(command)[1:-2]:
                    if not word.startswith(("-arch", "-gencode", "-O", "main.cu")):
                        options.setdefault(
                            word, f"{name}/{word}" if word.endswith(".cpp") else word
                        )
            # As errors, because two macros of one name are only a warning.
            words = ["nvcc", ARCHITECTURE, "--Werror=all-warnings", "-Xcompiler=-Werror"]
            words += ["-I", ROOT / "Common", "-I", ROOT / "tests/gpu", source]
            words += [ROOT / "tests/gpu/application.cpp", "-Xlinker=--wrap=main", *options.values()]
            shell(shlex.join([*map(str, words), "-o", "all"]), folder)
            self.assertEqual(shell("./all", folder), "")
