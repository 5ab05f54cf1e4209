"""Fills in templates, and writes a folder without overwriting."""

from __future__ import annotations

import re
from pathlib import Path

from .errors import CatalogueError


def render(template: str, **values: str) -> bytes:
    """A file from templates/, with each @KEY@ replaced."""
    text = (Path(__file__).parent / "templates" / template).read_text(encoding="utf-8")
    return re.sub(r"@([A-Z_]+)@", lambda match: values[match[1]], text).encode()


def write_new_folder(folder: Path, files: dict[Path, bytes]) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CatalogueError(f"{folder} exists and is not an empty folder; nothing was written")
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("xb") as stream:
            stream.write(content)
