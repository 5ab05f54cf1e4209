"""What learners get wrong, as edits of a lesson. tests/samples/<sample>/planted.py lists them."""

import runpy
from dataclasses import dataclass
from pathlib import Path

from running import ENTRY, FOLDER, ROOT


@dataclass(frozen=True)
class Mistake:
    """The first `old` after the first `place` becomes `new`."""

    kind: str
    place: str
    old: str
    new: str
    file: str = f"{ENTRY.name}.cu"
    # A race that seldom changes a result. If a plain run passes, racecheck must find it.
    is_shy: bool = False
    folder: Path = FOLDER

    def planted(self):
        before, place, rest = (self.folder / self.file).read_text("utf-8").partition(self.place)
        lesson = rest.partition("// ---- Checking and timing ----")[0]
        assert self.old in lesson, f"{self.file} has no '{self.old}' after '{self.place}'"
        return before + place + rest.replace(self.old, self.new, 1)


def listed_mistakes():
    file = ROOT / "tests" / "samples" / ENTRY.name / "planted.py"
    return runpy.run_path(file)["MISTAKES"] if file.exists() else []
