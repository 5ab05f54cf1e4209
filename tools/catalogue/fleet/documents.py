"""Finds the reports in a block of a file: alone, in an array, or among other programs' output."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from ..errors import CatalogueError
from ..results.json_tree import Value
from .logs import Block

_OPENING = re.compile(r'(\[\s*)?(\{)\s*(?:"|\Z)')  # Of an object, or of an array of them.
_AFTER_ELEMENT = re.compile(r"\s*(?:(\])|,\s*)")
_AFTER_MEMBER = re.compile(r" *[,\]}]")
# Where reading goes on after damage. A sample's result within a report stands at neither.
_RESTART = re.compile(r'\n(?=\S)|(?=\{\s*"schema":\s*1,\s*"program")')
_HOST = re.compile(r'"host":\s*\{[^{}]*"name":\s*"([^"]+)"')
# What shows that a piece of JSON is from a report, and is not another program's log message.
_OURS = re.compile(
    r'"schema":\s*\d+,\s*"(?:program|sample)"|"(?:driver_cuda|rate_unit|expect_gpus)":'
)
_BEGINNINGS = ('{"schema":1,"program"', '{"schema":1,"sample"')  # For a report cut within these.
_LOOK_AHEAD = 32  # Characters: enough to hold such a beginning.


class _DamageError(Exception):
    def __init__(self, start: int, problem: str) -> None:
        super().__init__(problem)
        self.start = start


def _is_report(value: object) -> bool:
    if not isinstance(value, dict):
        return False
    return value.get("sample") == "gpuCheck" or {"schema", "sample"} <= value.keys()


class _Reader:
    def __init__(self, block: Block) -> None:
        self.block = block
        self.text = block.text
        self.position = 0
        self.line, self.counted = block.line, 0  # The line of the character at `counted`.

    def line_at(self, start: int) -> int:
        """`start` never goes back, so each character is counted once."""
        if not self.block.task:
            self.line += self.text.count("\n", self.counted, start)
            self.counted = start
        return self.line

    def skips_other_text(self, start: int, broken_at: int) -> bool:
        """Moves past broken JSON, unless it is what is left of a report."""
        horizon = broken_at + _LOOK_AHEAD
        restart = _RESTART.search(self.text, start + 1, horizon)
        end = restart.end() if restart else horizon
        begun = "".join(self.text[start:end].split())
        is_cut_early = any(whole.startswith(begun) for whole in _BEGINNINGS)
        if is_cut_early or _OURS.search(self.text, start, min(end, broken_at)):
            return False
        # A string that was left open takes a following report's {" for its own end.
        self.position = min(end, max(broken_at - 2, start + 1))
        return True

    def value(self, start: int, among_reports: bool = False) -> object:
        """None for another program's text that only looks like JSON."""
        try:
            value, self.position = json.JSONDecoder().raw_decode(self.text, start)
        except json.JSONDecodeError as error:
            if not among_reports and self.skips_other_text(start, error.pos):
                return None
            problem = f"{error.msg.removesuffix(' at')} at its character {error.pos - start + 1:,}"
            if self.text[error.pos : error.pos + 1] in ("", "\n"):
                problem = f"it stops at its character {error.pos - start:,}"
            raise _DamageError(start, problem) from None
        except (ValueError, RecursionError) as error:
            raise _DamageError(start, str(error)) from None
        if not _is_report(value) and _OURS.search(self.text, start, self.position):
            raise _DamageError(start, "its beginning is missing, or it is inside other JSON")
        return value

    def array(self, start: int) -> Iterator[Value]:
        """An element at a time, so that those before any damage are kept."""
        has_reports = False
        for index in count():
            value = self.value(start, has_reports)
            if _is_report(value) or (has_reports and not isinstance(value, dict)):
                has_reports = True
                yield Value(value, Path(f"{self.block.file}[{index}]"))
            after = _AFTER_ELEMENT.match(self.text, self.position)
            if has_reports and not after:
                raise _DamageError(self.position, "the array has no end")
            if not after or after[1]:
                return
            start = self.position = after.end()
            if not has_reports and not self.text.startswith("{", start):
                return

    def single(self, start: int) -> Iterator[Value]:
        value = self.value(start)
        if isinstance(value, dict) and _is_report(value):
            if value["sample"] != "gpuCheck" and _AFTER_MEMBER.match(self.text, self.position):
                raise _DamageError(start, "its beginning is missing")
            yield Value(value, self.place(start))

    def place(self, start: int) -> Path:
        line = self.line_at(start)
        return self.block.file if line == 1 else Path(f"{self.block.file}:{line}")

    def skip(self, damage: _DamageError) -> CatalogueError:
        restart = _RESTART.search(self.text, damage.start + 1)
        self.position = restart.end() if restart else len(self.text)
        host = _HOST.search(self.text, damage.start, self.position)
        owner = host[1] if host else self.block.task and f"task {self.block.task}"
        return CatalogueError(
            f"{self.block.file}:{self.line_at(damage.start)}: "
            f"{f'the report of {owner}' if owner else 'a report'} is cut short or damaged: {damage}"
        )

    def documents(self) -> Iterator[Value | CatalogueError]:
        while opening := _OPENING.search(self.text, self.position):
            read = self.array if opening[1] else self.single
            try:
                yield from read(opening.start(2))
            except _DamageError as damage:
                yield self.skip(damage)


def documents(block: Block) -> Iterator[Value | CatalogueError]:
    """Each report, or what is wrong with it. Its `file` is FILE, FILE:LINE or FILE[INDEX]."""
    return _Reader(block).documents()
