"""What became of one file."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ..results.writer import Record


@dataclass
class Verdict:
    status: str
    reason: str
    result: dict[str, Any] = field(default_factory=dict)  # The grader's own JSON, if it got so far.
    output: list[str] = field(default_factory=list)  # The compiler's lines, or the file's own.
    advice: str = ""

    @property
    def share(self) -> float | None:
        share: float | None = self.result.get("ratios", {}).get("solve_vs_reference")
        return share

    @property
    def microseconds(self) -> float | None:
        runs = self.result.get("measurements", [])
        return next((run["median"] for run in runs if run["name"] == "solve"), None)

    def as_json(self, exercise: str, file: str) -> dict[str, Any]:
        whole = {**Record(exercise).as_json(self.status, ""), **self.result, "reason": self.reason}
        notes = [*self.result.get("notes", []), *filter(None, [self.advice])]
        return {**whole, "notes": notes, "output": self.output, "file": file}


def first_lines(text: str, most: int = 30) -> list[str]:
    lines = [line[:200] for line in text.splitlines() if line.strip()]
    return lines if len(lines) <= most else [*lines[:most], "(and more)"]
