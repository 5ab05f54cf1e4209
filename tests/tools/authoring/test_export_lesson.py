"""`export --lesson`, on made-up samples in plain C++. tests/export builds the real ones."""

import codecs
import os
import shlex

from scratch import ScratchTest, snapshot

LINE = "// ---- Checking and timing ----\n"
HARNESS = LINE + '#include "helper_version.h"\n#include "problem.h"\nint main() {}\n'
PLAIN = '// Why?\n\n#include <cstddef>\n\n#include "helper_cuda.h"\n\nint one() { return 1; }\n\n'

# Two samples made from these define the same names and macros, with other values.
AWKWARD_LESSON = """/* A comment
#include "absent.h" {
*/
#ifdef NEVER
#include <absent_too>
#endif
#include <helper_cuda.h>
#include <inner/own.h>
#if 1
#define FACTOR @
#  include <vector>  /* A comment that
                        goes on. */
using Numbers = std::vector<int>;
#else
#define FACTOR 0
#endif
#define TWICE(x) \\
  { return 2 * (x); }
#if 1
int twice(int x) {
#else
int twice(long x) {
#endif
  TWICE(x)
}
const char* text = "{ OFFSET";
#include <map>
int table[] = {
#include "table.inc"
};
int value() { return twice(Numbers{FACTOR}[0]) + offset() + OFFSET + table[0] + shared(); }
"""
AWKWARD_HEADER = """#ifndef OWN_H
#define OWN_H
#include <array>
#include "helper_cuda.h"
#define OFFSET @00
inline int offset() { return std::array<int, 1>{OFFSET}[0]; }
#endif"""


class ExportLesson(ScratchTest):
    def setUp(self):
        super().setUp()
        self.write("Common/helper_cuda.h", "#pragma once\ninline int shared() { return 0; }\n")

    def sample(self, name, lesson=PLAIN, body="", files=()):
        folder = self.add_sample(name, body, lesson + HARNESS)
        for file, text in {"problem.h": "", **dict(files)}.items():
            self.write(folder / file, text)
        return folder

    def export(self, name):
        """The files with their text, and the words of the command that builds them."""
        folder = self.scratch / "out" / name
        *_, command, run = self.tool("export", name, folder, "--lesson").splitlines()
        self.assertEqual(run, f"  ./{name}")
        files = {path.as_posix(): text.decode() for path, text in snapshot(folder).items()}
        self.assertIn(command, files["main.cu"])
        return files, shlex.split(command)

    def run_program(self, *sources):
        names = [self.write(f"../out/{i}.cpp", text) for i, text in enumerate(sources)]
        self.command(os.environ.get("CXX", "c++"), "-std=c++17", "-Werror", *names, "-o", "program")
        return self.command(self.scratch / "program")

    def test_only_the_lesson_and_what_it_includes(self):
        self.sample("tiny")
        files, command = self.export("tiny")
        self.assertEqual(set(files), {"tiny.cuh", "helper_cuda.h", "main.cu", "LICENSE"})
        self.assertEqual(
            files["tiny.cuh"].split("\n\n", 1)[1],
            '// Why?\n\n#include <cstddef>\n\n#include "helper_cuda.h"\n\n'
            "namespace tiny {\n\nint one() { return 1; }\n\n}  // namespace tiny\n",
        )
        self.assertEqual(" ".join(command), "nvcc -O3 -std=c++17 -arch=native main.cu -o tiny")
        self.assertIn('#include "tiny.cuh"  // namespace tiny\n\nint main() {', files["main.cu"])

    def test_the_example_becomes_main_and_is_no_part_of_the_sample(self):
        example = '#include "tiny.cuh"\nint main() { cudaFree(0); }\n'
        self.sample("tiny", files={"example/main.cu": example})
        self.assertTrue(self.export("tiny")[0]["main.cu"].endswith("-o tiny\n\n" + example))
        self.tool("check", "--fix")
        self.tool("export", "tiny", "whole")
        self.assertFalse((self.scratch / "whole/example").exists())

    def test_helpers_come_with_their_sources(self):
        self.write("Common/helper_all.h", '#include "helper_version.h"\n')
        listed = "<extracompilation>../../../Common/helper_version.cpp</extracompilation>"
        self.sample("tiny", '#include "helper_all.h"\n', f"<sources>{listed}</sources>")
        files, command = self.export("tiny")
        self.assertLessEqual({"helper_all.h", "helper_version.h", "helper_version.cpp"}, set(files))
        self.assertEqual(command[-4:], ["main.cu", "helper_version.cpp", "-o", "tiny"])

    def test_the_command_has_what_the_lesson_needs_and_keeps_text_as_text(self):
        body = (
            "<libraries><library>cublas</library><library>cufft</library><library>m</library>"
            "</libraries><required_dependencies><dependency>OpenMP</dependency>"
            "</required_dependencies><sm-arch>sm80</sm-arch><sm-arch>sm90a</sm-arch>"
            "<cflags><flag>-std=c++20 -dc --extended-lambda '-DWORDS=a &amp; b'</flag></cflags>"
        )
        self.sample("tiny", "#include <cublas_v2.h>\n", body)
        self.assertEqual(
            self.export("tiny")[1],
            ["nvcc", "-O3", "-std=c++20", "--extended-lambda", "-DWORDS=a & b", "-rdc=true"]
            + ["-Xcompiler=-fopenmp", "-gencode=arch=compute_90a,code=sm_90a"]
            + ["-gencode=arch=compute_80,code=compute_80", "main.cu", "-lcublas", "-lm"]
            + ["-o", "tiny"],
        )

    def test_a_second_lesson_has_a_nested_namespace(self):
        both = '#include "both.h"\n'
        files = {
            "both.h": "#pragma once\n#define BASE 10\nstruct Both { int n; };\n",
            "only.h": "#pragma once\nconstexpr int kStep = 2;\n",
            "fast.cu": both + '#include "only.h"\nBoth f() { return {BASE + kStep}; }\n' + LINE,
            "baseline.cu": "int baseline();\n",
        }
        lesson = both + "constexpr int kStep = 1;\nBoth f() { return {BASE + kStep}; }\n"
        self.sample("tiny", lesson, files=files)
        self.assertEqual(
            set(self.export("tiny")[0]),
            {"tiny.cuh", "fast.cuh", "both.h", "only.h", "main.cu", "LICENSE"},
        )
        program = """#include "tiny/tiny.cuh"
            #include "tiny/fast.cuh"
            #include <cstdio>
            int main() { tiny::Both b = tiny::fast::f(); std::printf("%d %d", tiny::f().n, b.n); }
        """
        self.assertEqual(self.run_program(program), "11 12")

    def test_two_lessons_build_into_one_program_in_one_file_or_two(self):
        for name, digit in (("a-1", "1"), ("2d", "2")):
            files = {"inner/own.h": AWKWARD_HEADER.replace("@", digit), "table.inc": "10"}
            self.sample(name, AWKWARD_LESSON.replace("@", digit), files=files)
            self.export(name)
        # With the same time, a compiler would take the two copies for one file.
        os.utime(self.scratch / "out/2d/helper_cuda.h", (0, 0))
        first = '#include "a-1/a-1.cuh"\n'
        second = '#include "2d/2d.cuh"\n'
        main = """#include <cstdio>
            namespace lesson_2d { int value(); }
            int FACTOR, OFFSET;
            int main() { std::printf("%d %d %s", a_1::value(), lesson_2d::value(), a_1::text); }
        """
        self.assertEqual(self.run_program(first + second + main), "212 414 { OFFSET")
        self.assertEqual(self.run_program(first + main, second), "212 414 { OFFSET")

    def test_line_ends_a_byte_order_mark_and_spacing_change_nothing(self):
        files = {
            "inner/own.h": AWKWARD_HEADER,
            "table.inc": "1\n",
            "example/main.cu": "int main();\n",
        }
        folder = self.sample("tiny", AWKWARD_LESSON, files=files)
        clean = self.export("tiny")
        (self.scratch / "out").rename(self.scratch / "clean")
        for file in (
            *map(folder.joinpath, [*files, "tiny.cu"]),
            self.root / "Common/helper_cuda.h",
        ):
            text = file.read_text().replace(LINE, "  //----  Checking and timing ---- \t\n")
            file.write_bytes(codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode())
        self.assertEqual(self.export("tiny"), clean)

    def test_refusals_write_nothing(self):
        self.sample("tiny")
        self.add_sample("lineless")
        self.sample("borrower", '#include "../tiny/problem.h"\n')
        self.sample("twin", '#include "twin.cuh"\n', files={"twin.cuh": ""})
        before = snapshot(self.scratch)
        for name, folder, message in (
            ("tiny", self.root, "not an empty folder"),
            ("lineless", "out", "has no lesson"),
            ("borrower", "out", "outside its folder"),
            ("twin", "out", "would be called twin.cuh"),
        ):
            self.assertIn(message, self.tool("export", name, folder, "--lesson", status=1))
        self.assertEqual(snapshot(self.scratch), before)
