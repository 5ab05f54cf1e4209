"""`new`, run as a user runs it. tests/build compiles what it writes."""

import shutil

from scratch import REPOSITORY, ScratchTest, snapshot


class New(ScratchTest):
    def test_four_files_that_pass_check(self):
        shutil.copytree(REPOSITORY / "Common", self.root / "Common", dirs_exist_ok=True)
        before = set(snapshot(self.root))
        self.tool("new", "9_Mine/saxpy")
        names = ("saxpy.cu", "info.xml", "README.md", "example/main.cu")
        self.assertEqual(
            {path.as_posix() for path in set(snapshot(self.root)) - before},
            {f"Samples/9_Mine/saxpy/{name}" for name in names},
        )
        self.assertIn("Samples: 1. Problems: 0.", self.tool("check"))

    def test_refusals_write_nothing(self):
        self.add_sample("tiny")
        self.write("Samples/0_Test/draft/notes.txt", "mine")
        before = snapshot(self.scratch)
        for place in ("0_Test/tiny", "1_Other/TINY", "0_Test/draft", "x", "../x", "a/b c", "a/all"):
            self.assertIn("error: ", self.tool("new", place, status=1))
        self.assertEqual(snapshot(self.scratch), before)
