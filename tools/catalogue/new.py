"""The `new` command."""

from __future__ import annotations

import argparse
import re
from pathlib import Path

from . import collection, readme
from .entry import name_problem, read_entry
from .errors import CatalogueError
from .scaffold import render, write_new_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("place", metavar="CATEGORY/NAME", help="such as 0_Introduction/saxpy")


def run(args: argparse.Namespace) -> int:
    match = re.fullmatch(r"(?:Samples/)?(\w[\w.+-]*)/([^/]+)/?", args.place)
    if not match:
        raise CatalogueError(f"'{args.place}' is not CATEGORY/NAME, such as 0_Introduction/saxpy")
    category, name = match.groups()
    if problem := name_problem(name):
        raise CatalogueError(f"'{name}': {problem}")
    for entry in collection.read_all(collection.ROOT):
        if entry.name.lower() == name.lower():
            raise CatalogueError(f"{entry.file} has the name '{entry.name}'; nothing was written")

    folder = collection.ROOT / "Samples" / category / name
    templates = {f"{name}.cu": "sample.cu", "info.xml": "info.xml", "README.md": "sample.md"}
    write_new_folder(folder, {Path(file): render(t, NAME=name) for file, t in templates.items()})
    page = folder / "README.md"
    page.write_bytes(
        readme.updated(page.read_bytes().decode(), read_entry(folder / "info.xml")).encode()
    )
    print(f"Wrote {', '.join(templates)} in {folder}")
    print("Build and run it with: cmake --workflow --preset run")
    return 0
