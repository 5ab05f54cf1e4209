"""The nvcc command for a recipe, for everything that builds a sample's code without CMake."""

from __future__ import annotations

from .platforms import Platform
from .recipe import Recipe

# libcu++ needs the conforming preprocessor and a true __cplusplus. NVTX includes <windows.h>.
# cmake/Flags.cmake has the same, and the test build.toolchains compares the two.
MSVC_FLAGS = ["/Zc:preprocessor", "/Zc:__cplusplus", "/utf-8"]
MSVC_DEFINITIONS = ["NOMINMAX", "_CRT_SECURE_NO_WARNINGS"]


def machine_code(target: object) -> str:
    """The option for machine code alone. A target is 80 or "90a", say."""
    return f"-gencode=arch=compute_{target},code=sm_{target}"


def ptx(target: object) -> str:
    return f"-gencode=arch=compute_{target},code=compute_{target}"


def arguments(recipe: Recipe, machine: Platform, *words: object) -> list[str]:
    """What follows `nvcc`. `words` are the caller's own: the architectures, files and folders."""
    is_msvc = machine.system == "windows"
    host_flags = [*MSVC_FLAGS] if is_msvc else []
    if recipe.openmp:
        host_flags.append("/openmp" if is_msvc else "-fopenmp")
    definitions = [*(MSVC_DEFINITIONS if is_msvc else []), *recipe.definitions]
    return [
        f"-std=c++{recipe.standard}",
        *recipe.nvcc_flags,
        *(f"-D{definition}" for definition in definitions),
        *(["-rdc=true"] if recipe.separable else []),
        *(f"-Xcompiler={flag}" for flag in host_flags),
        *map(str, words),
        *(f"-L{folder}" for folder in recipe.library_dirs if recipe.libraries),
        *dict.fromkeys(f"-l{library.name}" for library in recipe.libraries),
    ]
