"""What `export --lesson` writes: the lessons, a main that calls them, and one nvcc command."""

from __future__ import annotations

import shlex
from dataclasses import replace
from pathlib import Path

from ..errors import CatalogueError
from ..metadata import nvcc
from ..metadata.architectures import Support
from ..metadata.entry import Entry
from ..metadata.platforms import this_machine
from ..metadata.recipe import Library, Recipe
from . import lessons, source_scan

EXAMPLE = "example/main.cu"


def _architectures(support: Support) -> list[str]:
    if not support.sm90a:
        return ["-arch=native"]
    # On Hopper, `native` means sm_90, which lacks the instructions. Other GPUs compile the PTX.
    others = sorted({max(support.floor, number) for number in (75, 80)})
    return [nvcc.machine_code("90a"), *map(nvcc.ptx, others)]


def _is_needed(library: Library, included: list[str]) -> bool:
    """Often only the harness uses a library of the toolkit. Its headers start as its name does."""
    start = "npp" if library.name.startswith("npp") else library.name[:5]
    return not library.optional or any(name.startswith(start) for name in included)


def _command(entry: Entry, recipe: Recipe, files: list[tuple[Path, str]]) -> str:
    included = [name for _, text in files for name in source_scan.includes_of(text)]
    needed = [library for library in recipe.libraries if _is_needed(library, included)]
    helpers = sorted(place.as_posix() for place, _ in files if place.suffix == ".cpp")
    words = [*_architectures(entry.support), "main.cu", *helpers]
    arguments = nvcc.arguments(replace(recipe, libraries=needed), this_machine(), *words)
    return shlex.join(["nvcc", "-O3", *arguments, "-o", entry.name])


def _main(entry: Entry, headers: dict[Path, str]) -> str:
    if (entry.folder / EXAMPLE).is_file():
        return source_scan.read(entry.folder / EXAMPLE)
    includes = (f'#include "{place}"  // namespace {name}\n' for place, name in headers.items())
    advice = f"The sample has no {EXAMPLE}. Call its lesson here, with the namespace in front."
    return f"{''.join(includes)}\nint main() {{\n  // {advice}\n}}\n"


def contents(entry: Entry, recipe: Recipe, root: Path) -> tuple[dict[Path, bytes], str]:
    """The files, and the command that builds them in their folder."""
    found = lessons.extract(entry, recipe, root / "Common")
    main = _main(entry, found.headers)
    command = _command(entry, recipe, [*found.files, (Path("main.cu"), main)])
    # A flag may hold a line break, which must not end the comment.
    comment = "".join(f"//   {line}\n" for line in command.split("\n"))
    files = {
        Path("main.cu"): f"// Build it with:\n{comment}\n{main}".encode(errors="surrogateescape"),
        Path("LICENSE"): (root / "LICENSE").read_bytes(),
    }
    for place, text in found.files:
        if place in files:
            raise CatalogueError(
                f"{entry.name}: two files of the export would be called {place}; "
                "rename one in the sample's folder; nothing was written"
            )
        files[place] = text.encode(errors="surrogateescape")
    return files, command
