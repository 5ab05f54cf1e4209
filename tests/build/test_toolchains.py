"""With what users and packagers bring, the build works, or configuring names the cause."""

import os
import re
import shutil
import subprocess
from functools import partial
from pathlib import Path

from building import CMAKE, NVCC, ONE_ARCHITECTURE, BuildTest

# isort: split
from catalogue.metadata import nvcc
from catalogue.metadata.platforms import Platform
from catalogue.metadata.recipe import Recipe

OPENMP = "<required_dependencies><dependency>OpenMP</dependency></required_dependencies>"
THREADS = """#include "helper_version.h"
__global__ void first() {}
int main() {
  int threads = 0;
#pragma omp parallel num_threads(3) reduction(+ : threads)
  ++threads;
  return threads == 3 && runtimeVersion() > 0 ? 0 : 1;
}
"""
OPTIMISED = "#ifndef __OPTIMIZE__\n#error not optimised\n#endif\n"
CCACHE = os.environ.get("CUDA_SAMPLES_TEST_CCACHE") or "ccache"
CLANG = os.environ.get("CUDA_SAMPLES_TEST_HOST_CLANG") or "clang++"


def real_nvcc() -> Path:
    """The program itself, behind any script."""
    command = [NVCC, "--dryrun", "-c", "any.cu"]
    settings = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    return Path(re.findall(r"_HERE_=(.*)", settings)[0], "nvcc").resolve()


class ToolchainTest(BuildTest):
    tries_the_compilers = True

    def link(self, name: str, target: object) -> Path:
        link = self.scratch / "links" / name
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(str(target))
        return link

    def need_clang(self) -> None:
        """A Clang with OpenMP that this nvcc accepts, beside a GCC that nvcc takes by default."""
        self.need(CLANG, "g++")
        source = self.write(self.scratch / "try.cu", "#include <omp.h>\nint main() {}\n")
        command = [NVCC, f"-ccbin={CLANG}", "-Xcompiler=-fopenmp", "-E", str(source)]
        if "NVCC_PREPEND_FLAGS" in os.environ:
            self.skipTest("the environment chooses nvcc's host compiler")
        if subprocess.run(command, capture_output=True).returncode:
            self.skipTest("nvcc does not accept this Clang, or it has no OpenMP")

    def use_a_packagers_settings(self) -> None:
        """Debian's and Fedora's flags, on a host compiler that makes no PIE unless told to."""
        self.environment.pop("CUDACXX", None)
        self.environment.update(
            PATH=f"{self.link('nvcc', real_nvcc()).parent}:{os.environ['PATH']}",
            CXXFLAGS="-g -O2 -flto=auto -fPIE -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2",
            CUDAFLAGS="-Xcompiler=-flto,-fno-pie",
            LDFLAGS="-flto=auto -pie -Wl,-z,relro -Wl,--as-needed",
        )
        folder = self.add_sample("tiny", OPENMP, OPTIMISED + THREADS)
        self.write(folder / "second.cu", "__global__ void second() {}\n")


PACKAGER = ("-DCMAKE_BUILD_TYPE=None", "-DBUILD_SHARED_LIBS=ON", ONE_ARCHITECTURE)


class Collection(ToolchainTest):
    def test_a_packagers_flags_and_a_link_to_nvcc(self):
        self.use_a_packagers_settings()
        self.configure(*PACKAGER, "-DCUDA_SAMPLES_WERROR=ON")
        self.build()
        self.command(CMAKE, "--install", self.build_dir, "--prefix", "installed")
        shutil.rmtree(self.build_dir)
        self.assertEqual(self.command(self.scratch / "installed/bin/tiny"), "")

    def test_clang_for_cxx_alone(self):
        self.need_clang()
        self.add_sample("tiny", OPENMP, THREADS)
        self.environment.update(CXX=CLANG, CUDAHOSTCXX="")
        self.assertNotIn("left out", self.configure(ONE_ARCHITECTURE))
        self.build()
        self.command(self.build_dir / "bin/tiny")

    def test_compilers_that_do_not_fit_together(self):
        self.need_clang()
        self.add_sample("tiny", OPENMP, THREADS)
        self.environment.update(CXX="g++", CUDAHOSTCXX=CLANG)
        self.assertRegex(self.configure(), "tiny: left out: .*OpenMP.*CXX and CUDAHOSTCXX")
        output = self.configure("-DCMAKE_CXX_FLAGS=-D_GLIBCXX_USE_CXX11_ABI=0", status=1)
        self.assert_one_error(output, "do not fit together.*undefined reference to .length")

    def test_a_compiler_that_will_not_do_is_named_and_does_not_stick(self):
        self.tries_the_compilers = False
        self.add_sample("tiny")
        for version, message in {
            "clang version 22.1.0": "is not nvcc: its version is 'clang version 22.1.0'",
            "Cuda compilation tools, release 11.8, V11.8.89": "need nvcc 12.2 or newer.* is 11.8",
        }.items():
            other = self.write(self.scratch / "other", f"#!/bin/sh\necho '{version}'\n")
            other.chmod(0o755)
            self.environment["CUDACXX"] = str(other)
            self.assert_one_error(self.configure(status=1), message)
        self.environment["CUDACXX"] = NVCC
        self.assertIn("-- tiny: ", self.configure())

    def test_a_system_that_is_too_new_for_the_toolkit_is_named(self):
        self.add_sample("tiny")
        # A newer compiler, and a C library that declares one of CUDA's functions in its own way.
        clash = self.write(self.scratch / "bits/mathcalls.h", 'extern "C" char rsqrt(double);\n')
        self.write(self.scratch / "include/cmath", f'#include_next <cmath>\n#include "{clash}"\n')
        for flags, message in {
            "-Xcompiler=-U__GNUC__,-D__GNUC__=99": "not support this host compiler.*CUDAHOSTCXX",
            f'-I"{self.scratch}/include"': "library is too new.*mathcalls.h.*error",
        }.items():
            self.environment["CUDAFLAGS"] = flags
            for configure in (self.configure, partial(self.configure_export, "tiny")):
                shutil.rmtree(self.build_dir, ignore_errors=True)
                self.assert_one_error(configure(status=1), message)

    def test_ccache_in_front_of_nvcc(self):
        self.need(CCACHE)
        self.tries_the_compilers = False
        self.add_sample("tiny")
        self.environment.update(CUDACXX=f"{CCACHE} {NVCC}", CCACHE_DIR=str(self.scratch / "cache"))
        self.configure(ONE_ARCHITECTURE)
        self.command(CCACHE, "--zero-stats")
        self.build()
        self.assertIn("cache_miss\t1\n", self.command(CCACHE, "--print-stats"))

    def test_ninja_multi_config_optimises(self):
        self.need("ninja")
        self.tries_the_compilers = False
        self.add_sample("tiny", source=OPTIMISED + "int main() {}\n")
        self.configure(ONE_ARCHITECTURE, "-G", "Ninja Multi-Config")
        self.build()
        self.assertEqual([path.name for path in self.build_dir.glob("bin/*/tiny")], ["tiny"])
        self.command(self.build_dir / "bin/Release/tiny")

    def test_the_flags_for_msvc_are_those_of_the_plain_nvcc_command(self):
        # Only the choice of flags is tried here. No Microsoft compiler sees them.
        script = self.write(
            self.scratch / "msvc.cmake",
            'set(MSVC ON)\nmacro(add_compile_options)\n  message("${ARGV}")\nendmacro()\n'
            'macro(add_compile_definitions)\n  message("${ARGV}")\nendmacro()\n'
            f'include("{self.root}/cmake/Flags.cmake")\n',
        )
        output = self.command(CMAKE, "-P", script)
        self.assertIn("CXX>:/Zc:preprocessor>", output)
        self.assertEqual(
            {*re.findall(r"CUDA>:(-Xcompiler=[^>]+)>", output)}
            | {f"-D{name}" for name in output.splitlines()[-1].split(";")},
            set(nvcc.arguments(Recipe(), Platform("windows"))) - {"-std=c++17"},
        )
        self.assertNotIn("-Wall", output)


class Export(ToolchainTest):
    def test_a_packagers_flags_and_a_link_to_nvcc(self):
        self.use_a_packagers_settings()
        self.configure_export("tiny", *PACKAGER)
        self.build()
        self.assertEqual(self.command(self.build_dir / "tiny"), "")

    def test_clang_and_multi_config_after_refusals(self):
        self.need_clang()
        self.need("ninja")
        self.add_sample("tiny", OPENMP, OPTIMISED + THREADS)
        self.environment.update(CXX=CLANG, CUDAHOSTCXX="", CUDACXX=CLANG)
        self.environment.update(CMAKE_GENERATOR="Ninja Multi-Config")
        self.assert_one_error(self.configure_export("tiny", status=1), "must be nvcc, not '.*clang")
        self.environment.update(CUDACXX=NVCC, CUDAARCHS="35")
        self.assert_one_error(self.configure_export("tiny", status=1), "no '35'. It accepts")
        self.environment.update(CUDAARCHS="80-virtual")
        self.configure_export("tiny")
        self.build()
        self.command(self.build_dir / "Release/tiny")
