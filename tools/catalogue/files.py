"""Replaces files so that a failure leaves none of them half written."""

from __future__ import annotations

import shutil
from pathlib import Path

from .errors import CatalogueError


def replace_files(contents: dict[Path, bytes]) -> None:
    """Writes a draft beside each file, and renames the drafts once all are complete."""
    drafts: dict[Path, Path] = {}
    try:
        for name, content in contents.items():
            file = name.resolve()  # A symbolic link stays one.
            if file.exists() and not file.is_file():
                raise CatalogueError(f"{name} is not a regular file; nothing was written")
            file.parent.mkdir(parents=True, exist_ok=True)
            drafts[file] = file.with_name(f".{file.name}.new")
            drafts[file].write_bytes(content)
            if file.exists():
                shutil.copymode(file, drafts[file])
        for file, draft in drafts.items():
            draft.replace(file)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
