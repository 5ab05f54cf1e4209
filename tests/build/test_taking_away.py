"""Installing, packaging, exporting, and using Common from another project."""

import re
import shutil
from pathlib import Path

from building import (
    BLAS_AND_OPENMP,
    BLAS_AND_OPENMP_SOURCE,
    CMAKE,
    NVCC,
    ONE_ARCHITECTURE,
    REPOSITORY,
    BuildTest,
    snapshot,
)

CONSUMER = """cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES {languages})
enable_testing()
{fetch}
add_executable(consumer {source})
target_link_libraries(consumer PRIVATE CudaSamples::Common)
if(TARGET tiny OR CMAKE_BUILD_TYPE OR DEFINED Python3_EXECUTABLE)
  message(FATAL_ERROR "more came along than Common")
endif()
"""
CONSUMER_SOURCE = """#include <cuda/std/array>
#include "helper_version.h"
static_assert(__cplusplus >= 201703L, "Common asks for C++17");
int main() { return runtimeVersion() > 0 ? 0 : 1; }
"""
ANOTHER_TOOLKIT = """set(CUDAToolkit_FOUND TRUE)
set(CUDAToolkit_VERSION 99.9)
set(CUDAToolkit_VERSION_MAJOR 99)
set(CUDAToolkit_VERSION_MINOR 9)
"""


class TakingAway(BuildTest):
    def test_installed_and_packaged_binaries_outlive_the_build(self):
        self.need("readelf", "tar")
        self.add_sample("blas", BLAS_AND_OPENMP, BLAS_AND_OPENMP_SOURCE)
        self.need_blas_and_openmp(self.configure(ONE_ARCHITECTURE))
        self.build()
        self.command(CMAKE, "--install", self.build_dir, "--prefix", "installed")
        self.command(CMAKE.with_name("cpack"), cwd=self.build_dir)
        (archive,) = self.build_dir.glob("*.tar.gz")
        self.command("tar", "xf", archive)
        shutil.rmtree(self.build_dir)
        shutil.rmtree(self.root)

        self.environment.pop("LD_LIBRARY_PATH", None)
        unpacked = archive.name.removesuffix(".tar.gz")
        beside_programs = {str(f) for f in snapshot(self.scratch / unpacked) if f.parts[0] != "bin"}
        self.assertEqual(beside_programs, {"README.md", "share/doc/CudaSamples/LICENSE"})
        self.assertFalse((self.scratch / "installed/README.md").exists())
        for prefix in ("installed", unpacked):
            programs = {path.name for path in (self.scratch / prefix / "bin").iterdir()}
            self.assertEqual(programs - {"gpuCheck"}, {"blas"})
            program = self.scratch / prefix / "bin/blas"
            self.assertIn("CUBLAS_STATUS_SUCCESS", self.command(program))
            dynamic = self.command("readelf", "-d", program)
            self.assertRegex(dynamic, "RUNPATH|RPATH")
            self.assertNotRegex(dynamic, r"stubs|libcuda\.so|libcudart|build tree")

    def test_the_runtime_can_be_shared(self):
        self.need("readelf")
        self.add_sample("tiny", source=CONSUMER_SOURCE)
        self.configure(ONE_ARCHITECTURE, "-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared")
        self.build()
        self.command(self.build_dir / "bin/tiny")
        self.assertIn("libcudart.so", self.command("readelf", "-d", self.build_dir / "bin/tiny"))

    def consume(self, languages: str, source: str, fetch: str):
        project = self.scratch / "consumer"
        text = CONSUMER.format(languages=languages, source=source, fetch=fetch)
        self.write(project / "CMakeLists.txt", text)
        self.write(project / source, CONSUMER_SOURCE)
        self.configure(ONE_ARCHITECTURE, source=project)
        self.build()
        self.command(self.build_dir / "consumer")
        tests = self.command(CMAKE.with_name("ctest"), "-N", cwd=self.build_dir)
        self.assertIn("Total Tests: 0", tests)
        self.command(CMAKE, "--install", self.build_dir, "--prefix", "nothing")
        self.assertFalse((self.scratch / "nothing").exists())

    def test_add_subdirectory_from_a_cuda_project(self):
        self.add_sample("tiny")
        fetch = f'add_subdirectory("{self.root}" samples)'
        with self.assertRaisesRegex(AssertionError, "add CXX to the LANGUAGES"):
            self.consume("CUDA", "main.cu", fetch)
        self.consume("CXX CUDA", "main.cu", fetch)

    def test_fetch_content_from_a_project_without_cuda(self):
        self.need("git")
        self.add_sample("tiny")
        author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
        for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "all"]):
            self.command("git", *author, *words, cwd=self.root)
        commit = self.command("git", "rev-parse", "HEAD", cwd=self.root).strip()
        self.consume(
            "CXX",
            "main.cpp",
            "include(FetchContent)\n"
            f'FetchContent_Declare(samples GIT_REPOSITORY "{self.root}" GIT_TAG {commit})\n'
            "FetchContent_MakeAvailable(samples)",
        )

    def install_common(self) -> Path:
        """Leaves only the install, and that in another place than it was made for."""
        self.write("Common/helper_kernel.cuh", "")
        self.configure(ONE_ARCHITECTURE)
        self.build("cuda_samples_common")
        options = "--prefix", "first", "--component", "Development"
        self.command(CMAKE, "--install", self.build_dir, *options)
        shutil.rmtree(self.build_dir)
        shutil.rmtree(self.root)
        self.environment["CMAKE_PREFIX_PATH"] = str(self.scratch / "moved")
        return (self.scratch / "first").rename(self.scratch / "moved")

    def test_find_package_from_an_install_that_has_moved(self):
        self.need("readelf")
        top = (self.root / "CMakeLists.txt").read_text()
        (version,) = re.findall(r"CudaSamples VERSION (\S+)", top)
        prefix = self.install_common()
        headers = {path.name for path in (prefix / "include/CudaSamples").iterdir()}
        self.assertEqual(headers, {"helper_version.h", "helper_kernel.cuh"})
        for file in prefix.rglob("*.cmake"):
            self.assertNotRegex(file.read_text(), r'cuda samples |[";]/[^";]*/cccl', file)

        find = f"find_package(CudaSamples {version} REQUIRED)\n"
        older = "set(CMAKE_CXX_STANDARD 14)\nset(CMAKE_CUDA_STANDARD 14)\n"
        self.consume("CXX CUDA", "main.cu", older + find + find)
        self.assertNotIn("libcudart", self.command("readelf", "-d", self.build_dir / "consumer"))
        shutil.rmtree(self.build_dir)
        self.consume("CXX", "main.cpp", older + "set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)\n" + find)
        self.assertIn("libcudart", self.command("readelf", "-d", self.build_dir / "consumer"))

    def test_find_package_refuses_what_does_not_fit(self):
        self.install_common()
        project = self.scratch / "consumer"
        self.write(project / "FindCUDAToolkit.cmake", ANOTHER_TOOLKIT)
        another = f'set(CMAKE_MODULE_PATH "{project}")\n'
        for languages, fetch, message in (
            ("NONE", "find_package(CudaSamples REQUIRED)", "add CXX to the LANGUAGES"),
            ("CXX", "find_package(CudaSamples 99.0 REQUIRED)", 'requested version "99.0"'),
            ("CXX", another + "find_package(CudaSamples REQUIRED)", "does not fit CUDA 99.9"),
        ):
            text = f"cmake_minimum_required(VERSION 3.22)\nproject(consumer {languages})\n{fetch}\n"
            self.write(project / "CMakeLists.txt", text)
            (package,) = self.scratch.glob("moved/**/cmake/CudaSamples")
            output = self.configure(f"-DCudaSamples_DIR={package}", source=project, status=1)
            self.assert_one_error(output, message)

    def export_and_build(self, name: str, *options: str):
        self.tool("export", name, "exported")
        shutil.rmtree(self.root)
        shutil.rmtree(self.build_dir, ignore_errors=True)
        self.assertNotIn("python", (self.scratch / "exported/CMakeLists.txt").read_text().lower())
        self.configure(*options, source=self.scratch / "exported")
        self.assertNotIn("warning", self.build())

    def test_an_export_with_libraries_and_flags(self):
        body = (
            "<sm-arch>sm70</sm-arch><sm-arch>sm86</sm-arch><cflags><flag>-ftz=true</flag></cflags>"
        )
        self.add_sample("blas", BLAS_AND_OPENMP + body, BLAS_AND_OPENMP_SOURCE)
        self.need_blas_and_openmp(self.configure(ONE_ARCHITECTURE))
        self.export_and_build("blas")
        self.assertEqual(self.code_for("blas"), ["compute_86", "sm_86"])
        self.assertIn("-ftz=true", self.compile_command("blas"))
        self.assertIn("SUCCESS", self.command(self.build_dir / "blas"))

    def test_the_example_of_a_new_sample_compiles(self):
        shutil.copy(REPOSITORY / "Common/helper_cuda.h", self.root / "Common")
        self.tool("new", "9_Mine/my-sample")
        self.tool("export", "my-sample", "lesson", "--lesson")
        self.command(NVCC, "-std=c++17", "-ptx", "lesson/main.cu")
        self.assertIn("squareKernel", (self.scratch / "main.ptx").read_text())

    def test_a_new_sample_exported_with_the_real_helpers(self):
        shutil.copytree(REPOSITORY / "Common", self.root / "Common", dirs_exist_ok=True)
        self.tool("new", "9_Mine/mine")
        self.environment["CUDAARCHS"] = "75-virtual"
        self.export_and_build("mine", "-DCMAKE_CXX_FLAGS_RELEASE=-O0")  # Common compiles sooner.
        self.assertEqual(self.code_for("mine"), ["compute_75"])
        self.assertIn("--size", self.command(self.build_dir / "mine", "--help"))
        self.environment.update(CUDA_VISIBLE_DEVICES="", CUDA_SAMPLES_STRICT="0")
        self.assertIn("WAIVED", self.command(self.build_dir / "mine", status=2))
