"""`export`, run as a user runs it. tests/build compiles what it writes."""

import re

from scratch import ScratchTest, snapshot


class Export(ScratchTest):
    def test_only_what_the_sample_needs(self):
        self.write("Common/helper_outer.cuh", "#include <helper_version.h>\n")
        self.write("Common/helper_unused.h", "")
        self.write("Common/helper_unused.cpp", "")
        self.add_sample("tiny", source='#include "helper_outer.cuh"\n')
        self.add_sample("other")
        self.tool("export", "tiny", "out")
        self.assertEqual(
            {path.as_posix() for path in snapshot(self.scratch / "out")},
            {"CMakeLists.txt", "LICENSE", "README.md", "tiny.cu", "Common/helper_outer.cuh"}
            | {"Common/helper_version.h", "Common/helper_version.cpp"}
            | {f"cmake/{name}.cmake" for name in ("Architectures", "Inherited")}
            | {f"cmake/Toolkit{name}.cmake" for name in ("Libraries", "Pieces")},
        )

    def test_a_listed_helper_is_compiled_once_with_those_that_it_needs(self):
        self.write("Common/helper_part.h", "")
        self.write("Common/helper_part.cpp", '#include "helper_version.h"\n')
        extra = "<sources><extracompilation>../../../Common/helper_part.cpp</extracompilation>"
        for folder, source in (("included", '#include "helper_part.h"\n'), ("only listed", "")):
            self.add_sample("tiny", extra + "</sources>", source)
            self.tool("export", "tiny", folder)
            lists = (self.scratch / folder / "CMakeLists.txt").read_text()
            self.assertEqual(re.findall(r"Common/helper_(\w+)\.cpp", lists), ["part", "version"])
        (self.root / "Common/helper_part.cpp").unlink()
        self.assertIn("there is no file", self.tool("check", status=1))

    def test_refusals_write_nothing(self):
        self.add_sample("tiny")
        self.add_sample("borrower", source='#include "../tiny/tiny.cu"\n')
        self.add_sample("climber", source='#include "../../../Common/helper_version.h"\n')
        self.write(self.add_sample("licensed") / "LICENSE", "mine")
        before = snapshot(self.scratch)
        for name, folder, message in (
            ("tiny", self.root, "not an empty folder"),
            ("tiny", self.root / "LICENSE", "not an empty folder"),
            ("absent", "out", "no sample called"),
            ("borrower", "out", "outside its folder"),
            ("climber", "out", "path inside Common"),
            ("licensed", "out", "needs this name"),
        ):
            self.assertIn(message, self.tool("export", name, folder, status=1))
        self.assertEqual(snapshot(self.scratch), before)
