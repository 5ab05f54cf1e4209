"""A folder's name is never read as a pattern, and a hidden folder is not read at all."""

import tarfile

from building import CMAKE, ONE_ARCHITECTURE, BuildTest

CPACK = CMAKE.with_name("cpack")
REPORTS = '#include <cstdio>\nint main() { std::puts(R"({"status": "", "reason": ""})"); }\n'


class FolderNames(BuildTest):
    def test_a_checkout_with_brackets(self):
        self.root = self.root.rename(self.scratch / "cuda [old]")
        self.build_dir = self.root / "out"
        self.add_sample("first", source=REPORTS)
        self.write("tests/test_topic.py", "")
        self.write(
            "tests/CMakeLists.txt",
            "include(../cmake/PythonTests.cmake)\ncuda_samples_add_python_tests(gpu)\n",
        )
        self.configure(ONE_ARCHITECTURE)
        self.add_sample("second", source=REPORTS)
        self.assertIn("-- second: 80", self.build("cuda_samples_common"))
        self.write(self.build_dir / "results/stale.json", "{}")
        self.build("cuda_samples_benchmark")
        results = {file.stem for file in (self.build_dir / "results").iterdir()}
        self.assertEqual(results, {"first", "second"})

        tests = self.command(CMAKE.with_name("ctest"), "--show-only=json-v1", cwd=self.build_dir)
        self.assertIn('"gpu.topic"', tests)
        self.assertEqual(tests.count('"RESOURCE_LOCK"'), 2)

        for options in ([], ["--config", "CPackSourceConfig.cmake", "-B", self.scratch]):
            output = self.command(CPACK, *options, cwd=self.build_dir, status=None)
            self.assertIn("under a name with brackets", output)
        self.assertIn("bin/second", self.pack("CPackConfig.cmake"))

    def pack(self, config: str) -> set[str]:
        """The files of the archive, without its top folder."""
        self.command(CPACK, "--config", self.build_dir / config, "-B", self.scratch / "packed")
        (archive,) = self.scratch.glob("packed/*.tar.gz")
        with tarfile.open(archive) as packed:
            return {name.partition("/")[2] for name in packed.getnames()}

    def test_the_source_archive_leaves_the_build_out(self):
        self.root = self.root.rename(self.scratch / "c++ (cuda)")
        self.build_dir = self.root / "out"
        self.configure()
        files = self.pack("CPackSourceConfig.cmake")
        self.assertIn("CMakeLists.txt", files)
        self.assertNotIn("out/CMakeCache.txt", files)

    def test_what_a_glob_finds(self):
        for name in ("b.cu", "in/a.cu", "a.cpp", "a.h", ".a.cu", ".name.bak/a.cu"):
            self.write(f".hidden/[x]*?/{name}", "")
        self.write(".hidden/[x]other/c.cu", "")
        script = self.write(
            "glob.cmake",
            "include(cmake/Paths.cmake)\n"
            'cuda_samples_glob(deep ".hidden/[x]*?" RECURSE RELATIVE *.cu *.cpp)\n'
            'cuda_samples_glob(full ".hidden/[x]*?" */*.cu)\n'
            'cuda_samples_glob(none ".hidden/[x]*?" *.py)\n'
            'message("${deep}|${full}|${none}")\n',
        )
        self.assertEqual(
            self.command(CMAKE, "-P", script, cwd=self.root),
            f"a.cpp;b.cu;in/a.cu|{self.root}/.hidden/[x]*?/in/a.cu|\n",
        )

    def test_a_name_that_cannot_work_is_refused(self):
        for character in ",$'[":
            self.root = self.root.rename(self.scratch / f"a{character}b")
            self.build_dir = self.scratch / f"build {ord(character)}"
            self.assertIn(f"cannot build with the '{character}' in", self.configure(status=1))
        self.root = self.root.rename(self.scratch / "plain")
        self.build_dir = self.scratch / "c#"
        self.assert_one_error(self.configure(status=1), "cannot build with the '#' in")
