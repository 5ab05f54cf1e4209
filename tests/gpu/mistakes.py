"""What learners get wrong, as edits of a lesson. tests/samples/<sample>/planted.py lists them."""

import re
import runpy
from dataclasses import dataclass

from running import BUILD, ENTRY, FAILED, FOLDER, ROOT

UNNOTICED = BUILD / "tests" / "unnoticed" / ENTRY.name
NOTICED = "elements are wrong|returns before its work|IllegalAddress|MisalignedAddress"
# Without a barrier, threads may take their indices and loop bounds from shared memory that is not
# yet written. The kernel can then end in any fault, and which one varies from run to run.
OTHER_FAULTS = "InvalidAddressSpace|IllegalInstruction|InvalidPc|HardwareStackError|LaunchFailure"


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

    def planted(self):
        before, place, rest = (FOLDER / self.file).read_text("utf-8").partition(self.place)
        lesson = rest.partition("// ---- Checking and timing ----")[0]
        assert self.old in lesson, f"{self.file} has no '{self.old}' after '{self.place}'"
        return before + place + rest.replace(self.old, self.new, 1)


def expect_noticed(mistake, done):
    reasons = f"{NOTICED}|{OTHER_FAULTS}" if "barrier" in mistake.kind else NOTICED
    assert re.search(reasons, done.expect(FAILED).reason), done.reason


def listed_mistakes():
    file = ROOT / "tests" / "samples" / ENTRY.name / "planted.py"
    return runpy.run_path(file)["MISTAKES"] if file.exists() else []
