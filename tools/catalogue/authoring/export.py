"""The `export` command."""

from __future__ import annotations

import argparse
import os
import shlex
import sys
from pathlib import Path

from ..errors import CatalogueError
from ..files import write_new_folder
from ..metadata import collection, nvcc
from ..metadata.architectures import choose
from ..metadata.cmake_text import argument, nvcc_option
from ..metadata.entry import Entry, path_text
from ..metadata.exercise import read_exercise
from ..metadata.folders import written_files
from ..metadata.platforms import this_machine
from ..metadata.recipe import Library, Recipe, make_recipe
from ..rendering import render
from . import export_lesson, source_scan

COMMON = collection.ROOT / "Common"
_SHARED_CMAKE = ("Inherited.cmake", "ToolkitLibraries.cmake", "ToolkitPieces.cmake")
_IN_EVERY_TOOLKIT = [75, 80, 86, 89, 90]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the sample")
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new or empty folder")
    parser.add_argument(
        "--lesson",
        action="store_true",
        help="only the lesson, as a header in its own namespace, and a short main that calls it",
    )


def _place(path: Path, entry: Entry) -> Path | None:
    """Where a file or folder goes in the exported project, if it has a place there."""
    for source, destination in ((entry.folder, Path()), (COMMON, Path("Common"))):
        if path.is_relative_to(source):
            return destination / path.relative_to(source)
    return None


def _place_of_used(file: Path, entry: Entry) -> Path:
    place = _place(file, entry)
    if place is None:
        raise CatalogueError(f"{entry.name} uses {file}, which is outside its folder and Common")
    for name in source_scan.includes(file):
        if "../Common/" in name:
            raise CatalogueError(f"{file}: include '{name}' by its path inside Common")
    return place


def _own_files(entry: Entry) -> list[Path]:
    """What was written in the sample's folder, and what <files> names there, whatever it is."""
    named = (entry.folder / path_text(element) for element in entry.xml.find("files/file"))
    declared = (Path(os.path.abspath(file)) for file in named if file.is_file())
    files = [*written_files(entry.folder), *declared]
    unwanted = [entry.file, entry.folder / export_lesson.EXAMPLE]
    unwanted += written_files(entry.folder / "pytorch")  # Its script needs tools/.
    if exercise := read_exercise(entry):
        unwanted += [exercise.starter, exercise.grader]
    return [file for file in files if file.is_relative_to(entry.folder) and file not in unwanted]


def _library_target(library: Library) -> str:
    if library.name == "cuda":
        return "CUDA::cuda_driver"
    return f"CUDA::{library.name}" if library.optional else library.name


def _cmake_lists(entry: Entry, recipe: Recipe, sources: list[Path]) -> bytes:
    def command(name: str, values: list[str]) -> list[str]:
        words = " ".join(map(argument, dict.fromkeys(values)))
        return [f"{name}({entry.name} PRIVATE {words})"] if values else []

    places = (_place(folder, entry) for folder in [*recipe.include_dirs, COMMON])
    library_dirs = [_place(folder, entry) or folder for folder in recipe.library_dirs]
    libraries = ["CUDA::cudart_static", "Threads::Threads", *map(_library_target, recipe.libraries)]
    optional = dict.fromkeys(library.name for library in recipe.libraries if library.optional)
    settings = [
        *(render("library.cmake.in", LIBRARY=name).decode().rstrip() for name in optional),
        *command("target_include_directories", [place.as_posix() for place in places if place]),
        *command("target_compile_definitions", recipe.definitions + entry.support.definitions),
        *command("target_link_directories", [folder.as_posix() for folder in library_dirs]),
        *command("target_link_libraries", libraries),
    ]
    if recipe.nvcc_flags:
        settings += command("target_compile_options", [nvcc_option(recipe.nvcc_flags)])
    if recipe.separable:
        settings.append(f"set_property(TARGET {entry.name} PROPERTY CUDA_SEPARABLE_COMPILATION ON)")
    if recipe.openmp:
        settings.append(render("openmp.cmake.in", NAME=entry.name).decode().rstrip())
    if entry.support.sm90a:
        settings.append(render("sm90a.cmake.in", NAME=entry.name).decode().rstrip())

    support = entry.support
    architectures = choose(support, _IN_EVERY_TOOLKIT, []) or choose(
        support, support.listed or [support.floor], []
    )
    return render(
        "CMakeLists.txt.in",
        NAME=entry.name,
        NEEDS=str(support),
        FLOOR=str(support.floor),
        ARCHITECTURES=" ".join(architectures),
        STANDARD=str(recipe.standard),
        MSVC_FLAGS=" ".join(nvcc.MSVC_FLAGS),
        MSVC_DEFINITIONS=" ".join(nvcc.MSVC_DEFINITIONS),
        SOURCES="\n  ".join(argument(source.as_posix()) for source in sources),
        SETTINGS="\n".join(settings),
    )


def _project(entry: Entry, recipe: Recipe) -> dict[Path, bytes]:
    used = {file: _place_of_used(file, entry) for file in source_scan.files_used(recipe, COMMON)}
    files = {place: file.read_bytes() for file, place in used.items()}
    for file in _own_files(entry):
        files[file.relative_to(entry.folder)] = file.read_bytes()

    helpers = sorted(file for file in used if file.parent == COMMON and file.suffix == ".cpp")
    sources = [used[file] for file in dict.fromkeys(recipe.sources + helpers)]
    for name, content in (
        ("CMakeLists.txt", _cmake_lists(entry, recipe, sources)),
        ("cmake/Architectures.cmake", render("Architectures.cmake")),
        *((f"cmake/{n}", (collection.ROOT / "cmake" / n).read_bytes()) for n in _SHARED_CMAKE),
        ("LICENSE", (collection.ROOT / "LICENSE").read_bytes()),
    ):
        if Path(name) in files:
            raise CatalogueError(f"{entry.folder / name}: the export needs this name for its own")
        files[Path(name)] = content
    return files


def run(args: argparse.Namespace) -> int:
    entry = collection.find(collection.ROOT, args.name)
    recipe = make_recipe(entry, this_machine())
    for warning in recipe.warnings:
        print(f"warning: {warning}", file=sys.stderr)

    if args.lesson:
        files, command = export_lesson.contents(entry, recipe, collection.ROOT)
        steps = [command, f"./{entry.name}"]
    else:
        files = _project(entry, recipe)
        steps = [f"cmake -S . -B build && cmake --build build && build/{entry.name}"]
    write_new_folder(args.folder, files)
    print(f"Wrote {len(files)} files. Build and run them with:")
    for step in (f"cd {shlex.quote(str(args.folder))}", *steps):
        print(f"  {step}")
    return 0
