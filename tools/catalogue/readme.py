"""The part of a sample's README that comes from its info.xml."""

from __future__ import annotations

import re

from .entry import Entry
from .errors import CatalogueError

BEGIN = "<!-- BEGIN info.xml -->"
END = "<!-- END info.xml -->"


def _text(text: str) -> str:
    """Escapes what Markdown would interpret. An underscore inside a word is safe as it is."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def table(entry: Entry) -> list[str]:
    support = entry.support
    listed = ", ".join(str(number) for number in support.listed if support.allows(number))
    rows = {
        "Architectures": f"{support}; built for {listed}" if listed else str(support),
        "Platforms": ", ".join(dict.fromkeys(map(str, entry.platforms))),
        "Requires": ", ".join(entry.dependencies),
    }
    cells = {label: _text(value) for label, value in rows.items()}
    cells["CUDA calls"] = ", ".join(
        f"`{call}`" if re.fullmatch(r"[\w:]+", call) else _text(call)
        for call in sorted(entry.calls)
    )
    return [
        f"| {_text(entry.name)} | {_text(entry.title)} |",
        "|---|---|",
        *(f"| {label} | {value} |" for label, value in cells.items() if value),
    ]


def updated(readme: str, entry: Entry) -> str:
    """The README with a current table between its markers, and all else as it was."""
    if (
        readme.count(BEGIN) != 1
        or readme.count(END) != 1
        or readme.index(END) < readme.index(BEGIN)
    ):
        raise CatalogueError(
            f"{entry.folder / 'README.md'}: expected the line {BEGIN} and then {END}, once each"
        )
    newline = "\r\n" if "\r\n" in readme else "\n"
    block = newline.join([BEGIN, "", *table(entry), "", ""])
    return readme[: readme.index(BEGIN)] + block + readme[readme.index(END) :]
