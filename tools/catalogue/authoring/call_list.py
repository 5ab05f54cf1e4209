"""The <cuda_api_list> of an info.xml: the CUDA calls that the sample's own files make."""

from __future__ import annotations

import codecs
import re
from pathlib import Path

from ..files import replace_files
from ..metadata.entry import Entry, single
from ..metadata.recipe import Recipe
from . import source_scan

_NOT_MARKUP = r"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>"
_LIST = re.compile(r"(?s)([ \t]*)(<cuda_api_list\b[^>]*?(?:/>|>(.*?)</cuda_api_list\s*>))")
_CALL = re.compile(rf"(?s)\s*<(toolkit|driver)\b[^>]*?(?:/>|>.*?</\1\s*>)|({_NOT_MARKUP})")


def made(entry: Entry, recipe: Recipe, common: Path) -> set[str]:
    files = (
        file for file in source_scan.files_used(recipe, common) if entry.folder in file.parents
    )
    return {call for file in files for call in source_scan.calls(file)}


def _encoding(content: bytes) -> str:
    """With each of these, a byte-order mark is read and written as one more character."""
    if content.startswith((codecs.BOM_UTF16_BE, b"\0")):
        return "utf-16-be"
    is_wide = content.startswith(codecs.BOM_UTF16_LE) or content[1] == 0
    return "utf-16-le" if is_wide else "utf-8"


def write(entry: Entry, calls: set[str]) -> None:
    """All else in the file stays as it is, comments inside the list included."""
    content = entry.file.read_bytes()
    text = content.decode(_encoding(content))
    newline = "\r\n" if "\r\n" in text else "\n"
    markup = re.sub(f"(?s){_NOT_MARKUP}", lambda match: "." * len(match[0]), text)
    if single(entry.xml, "cuda_api_list") and (old := _LIST.search(markup)):
        indent, before, after = old[1], text[: old.start(2)], text[old.end(2) :]
        kept = _CALL.sub(r"\2", text[old.start(3) : old.end(3)]).rstrip()
    else:
        end = markup.rindex("</entry")
        indent, before, after, kept = "  ", text[:end] + "  ", newline + text[end:], ""
    tagged = sorted(("driver" if call[2].isupper() else "toolkit", call) for call in calls)
    step = indent or "  "
    lines = "".join(f"{newline}{indent}{step}<{tag}>{call}</{tag}>" for tag, call in tagged)
    text = f"{before}<cuda_api_list>{kept}{lines}{newline}{indent}</cuda_api_list>{after}"
    replace_files({entry.file: text.encode(_encoding(content))})
