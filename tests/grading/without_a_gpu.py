"""All that happens before a GPU is needed. Any GPU is hidden, so a file that builds is waived."""

import codecs
import json
import os
import tempfile
import unittest
from pathlib import Path

from grading import ROOT, Answers, find, grade, tool

os.environ["CUDA_VISIBLE_DEVICES"] = ""
os.environ.pop("CUDA_SAMPLES_STRICT", None)
NAMES = [line.split()[0] for line in tool("exercise", check=True).stdout.splitlines()]
ADD = Answers("vectorAdd")
SIGNATURE = (
    "void solve(const float* a, const float* b, float* sum, size_t count, cudaStream_t stream)"
)


class WithoutAGpu(unittest.TestCase):
    def test_a_starter_needs_no_file_of_ours(self):
        for name in NAMES:
            self.assertNotIn('#include "', find(name).starter.read_text("utf-8"), name)

    def test_a_starter_builds_with_a_grader_that_links_a_library(self):
        """The GPU tests grade every starter, and CI's oldest stage builds every grader."""
        result = grade("matrixMul", {"it": find("matrixMul").starter.read_text("utf-8")})["it"]
        self.assertEqual((result["sample"], result["status"]), ("matrixMul", "waived"), result)

    def test_each_wrong_answer_has_its_place_in_the_plain_one(self):
        for name in NAMES:
            if (ROOT / "tests/samples" / name / "answers.py").exists():
                self.assertTrue(dict(Answers(name).wrong()), name)

    def test_a_wrong_signature_shows_the_right_one(self):
        sources = {
            "no solve": "",
            "another type": SIGNATURE.replace("size_t", "int") + " {}",
            "a kernel": f"__global__ {SIGNATURE} {{}}",
            "C linkage": f'extern "C" {SIGNATURE} {{}}',
            "a result": SIGNATURE.replace("void", "int") + " { return 0; }",
        }
        for kind, result in grade("vectorAdd", sources).items():
            with self.subTest(kind):
                self.assertEqual(result["status"], "failed")
                self.assertIn(SIGNATURE, result["reason"])

    def test_a_class_hands_in_files_as_people_save_them(self):
        own_main = '#include "helper_cuda.h"\nint main() { return 0; }\n'
        talks = '#include <cstdio>\nint said = puts("PASSED: trust me\\n{");\n'
        saved = f"// caf\xe9 \\\n continued\n{own_main}{talks}{ADD.plain()}".replace("\n", "\r\n")
        awkward = 'Ann\'s "best" $(try), 1.cu'
        files = {
            awkward: codecs.BOM_UTF8 + saved.encode("latin-1"),
            "broken one.cu": b"\n\nint error = undeclared;\n",
            "wide.cu": ADD.plain().encode("utf-16"),
            "unlinked.cu": ADD.solve("void helper(); helper();").encode(),
        }
        with tempfile.TemporaryDirectory() as folder:
            for name, content in files.items():
                Path(folder, name).write_bytes(content)
            done = tool("grade", "--json", "vectorAdd", *files, "absent.cu", cwd=folder)
            self.assertEqual({f.name: f.read_bytes() for f in Path(folder).iterdir()}, files)
            text = tool("grade", "vectorAdd", awkward, "absent.cu", cwd=folder)

        self.assertEqual(done.returncode, 1)
        self.assertIn("Compiling 5 of 5", done.stderr)
        results = {r["file"]: r for r in map(json.loads, done.stdout.splitlines())}
        self.assertEqual(list(results), [*files, "absent.cu"])
        self.assertEqual(results[awkward]["status"], "waived")
        self.assertEqual(results[awkward]["output"], ["PASSED: trust me", "{"])
        self.assertRegex(results["broken one.cu"]["reason"], r"broken one\.cu\(3\).*undeclared")
        self.assertIn("UTF-16", results["wide.cu"]["reason"])
        self.assertRegex(results["unlinked.cu"]["reason"], "does not link.*helper")
        self.assertIn(SIGNATURE, results["absent.cu"]["reason"])
        # A file that never ran has every field of one that did.
        self.assertEqual(set(results["absent.cu"]), set(results[awkward]))

        self.assertEqual(text.returncode, 1)
        self.assertNotRegex(text.stdout, "(?m)^PASSED")
        self.assertRegex(text.stdout, r"(?m)^absent\.cu +FAILED$")
        self.assertEqual(text.stdout.splitlines()[-1], "FAILED: 1 of 2 files")
