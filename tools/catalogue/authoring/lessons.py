"""Cuts the lessons out of a sample, as headers that any program can include side by side."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import CatalogueError
from ..metadata.entry import Entry
from ..metadata.recipe import Recipe
from . import namespacing, source_scan

LINE = "// ---- Checking and timing ----"
_LINE = re.compile(r"(?m)^[ \t]*//[ \t]*-+[ \t]*Checking[ \t]+and[ \t]+timing[ \t]*-+[ \t]*$")
# Words that a sample could be called, and a namespace cannot.
_TAKEN = re.compile(
    "main|std|cuda|cub|thrust|samples|half|time|clock|random|select|signal|index|min|max|abs|exp|log"
    "|auto|bool|break|case|char|class|const|default|delete|do|double|else|enum|export|extern|float"
    "|for|if|inline|int|long|namespace|new|operator|private|public|register|return|short|static"
    "|struct|switch|template|this|throw|try|union|using|virtual|void|volatile|while"
)


@dataclass
class _File:
    """A lesson, or a file that one needs."""

    place: Path  # In the export.
    text: str
    is_shared: bool  # It comes from Common.
    is_fragment: bool = False  # It is included inside braces, so its includer's namespace holds.
    namespaces: set[str] = field(default_factory=set)  # Those of the lessons that need it.


@dataclass
class Lessons:
    headers: dict[Path, str]  # Each lesson's place and namespace, the main one first.
    files: list[tuple[Path, str]]  # Those, and all that they need, with their text.


def identifier(name: str) -> str:
    word = re.sub(r"\W", "_", name, flags=re.ASCII)
    return f"lesson_{word}" if word[0].isdigit() or _TAKEN.fullmatch(word) else word


def _cut(entry: Entry, recipe: Recipe) -> dict[Path, str]:
    lessons = {}
    for source in recipe.sources:
        if source.suffix == ".cu" and source.is_relative_to(entry.folder):
            text = source_scan.read(source)
            if line := _LINE.search(text):
                lessons[source] = text[: line.start()]
    if not lessons:
        raise CatalogueError(
            f"{entry.name} has no lesson: none of its .cu files has the line `{LINE}`; "
            "nothing was written"
        )
    return dict(sorted(lessons.items(), key=lambda item: item[0].stem != entry.name))


class _Gatherer:
    """Follows #include lines, and rewrites them so that the export needs no -I option."""

    def __init__(self, entry: Entry, recipe: Recipe, common: Path) -> None:
        self.entry, self.recipe, self.common = entry, recipe, common
        self.files: dict[Path, _File] = {}
        self._needs: dict[Path, list[Path]] = {}

    def add(self, source: Path, place: Path, text: str) -> None:
        file = self.files[source] = _File(place, "", source.is_relative_to(self.common))
        self._needs[source] = []
        file.text = "".join(self._followed(source, line) for line in namespacing.lines_of(text))
        if source.parent == self.common and source.with_suffix(".cpp").is_file():
            self._need(source, source.with_suffix(".cpp"))

    def mark(self, source: Path, namespace: str) -> None:
        """Records that the lesson in this namespace needs the file, and all that the file needs."""
        if namespace not in self.files[source].namespaces:
            self.files[source].namespaces.add(namespace)
            for needed in self._needs[source]:
                self.mark(needed, namespace)

    def _followed(self, source: Path, line: namespacing.Line) -> str:
        name = re.search(r'[<"]([^>"\n]+)[>"]', line.text) if line.directive == "include" else None
        found = name and source_scan.find_include(name[1], source, self.recipe, self.common)
        if not (name and found):
            return line.text
        needed = self._need(source, found)
        needed.is_fragment |= not line.includes_a_header
        path = Path(os.path.relpath(needed.place, self.files[source].place.parent)).as_posix()
        return f'{line.text[: name.start()]}"{path}"{line.text[name.end() :]}'

    def _need(self, source: Path, needed: Path) -> _File:
        self._needs[source].append(needed)
        if needed not in self.files:
            tops = [top for top in (self.entry.folder, self.common) if needed.is_relative_to(top)]
            if not tops:
                raise CatalogueError(
                    f"{source} includes {needed}, which is outside its folder and Common; "
                    "nothing was written"
                )
            self.add(needed, needed.relative_to(tops[0]), source_scan.read(needed))
        return self.files[needed]


def _as_lesson(text: str, namespace: str) -> str:
    undefinitions = "".join(f"#undef {name}\n" for name in namespacing.macros_left_defined(text))
    return (
        "#pragma once  // It defines functions, so only one .cu of a program may include it.\n\n"
        + namespacing.in_namespace(text, namespace).lstrip("\n")
        + (f"\n{undefinitions}" if undefinitions else "")
    )


def extract(entry: Entry, recipe: Recipe, common: Path) -> Lessons:
    outer = identifier(entry.name)
    gatherer = _Gatherer(entry, recipe, common)
    texts = _cut(entry, recipe)
    namespaces = {}
    for source, text in texts.items():
        is_main = source.stem == entry.name or len(texts) == 1
        namespaces[source] = outer if is_main else f"{outer}::{identifier(source.stem)}"
        gatherer.add(source, Path(f"{entry.name if is_main else source.stem}.cuh"), text)
        gatherer.mark(source, namespaces[source])

    # A lesson's own macros end with it. A header's may serve two lessons, so they get a prefix.
    given = {definition.split("=")[0] for definition in recipe.definitions}
    macros = {
        name: f"{outer}_{name}"
        for source, file in gatherer.files.items()
        if not file.is_shared and source not in namespaces
        for name in namespacing.macros_left_defined(file.text)
        if name not in given
    }

    def finished(source: Path, file: _File) -> str:
        if file.is_shared:
            return namespacing.guarded(file.text, identifier(f"samples_{file.place}").upper())
        text = namespacing.renamed(file.text, macros)
        if source in namespaces:
            return _as_lesson(text, namespaces[source])
        if file.is_fragment:
            return text
        namespace = min(file.namespaces) if len(file.namespaces) == 1 else outer
        return namespacing.in_namespace(text, namespace).lstrip("\n")

    return Lessons(
        {gatherer.files[source].place: namespace for source, namespace in namespaces.items()},
        [(file.place, finished(source, file)) for source, file in gatherer.files.items()],
    )
