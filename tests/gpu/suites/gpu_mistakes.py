"""A copy of the sample with a learner's mistake in it fails a plain run."""

import re
import tempfile
from pathlib import Path

from building import build_with
from mistakes import listed_mistakes
from running import ALL_QUEUES, FAILED, WHOLE_GPU, Cases, device, execute, quick, sanitizer

setUpModule = device

NOTICED = "elements are wrong|returns before its work|IllegalAddress|MisalignedAddress"
# Without a barrier, threads may take their indices and loop bounds from shared memory that is not
# yet written. The kernel can then end in any fault, and which one varies from run to run.
OTHER_FAULTS = "InvalidAddressSpace|IllegalInstruction|InvalidPc|HardwareStackError|LaunchFailure"


def check(mistake):
    with tempfile.TemporaryDirectory() as folder:
        program = build_with(mistake, Path(folder))
        done = execute([program, "--json"])
        # Other work on the GPU can hide a missing wait. A learner's run has the GPU to itself.
        for _ in range(3):
            if done.code == 0 and not mistake.is_shy:
                done = execute([program, "--json"], ALL_QUEUES, gib=WHOLE_GPU)
        if mistake.is_shy and done.code == 0:
            print(f"{mistake.kind} in {mistake.place} changed no result ... ", end="")
            done = execute(
                [sanitizer(), "--tool=racecheck", "--error-exitcode=99", program, *quick()]
            )
            # Its pace differs, so the race may also show as a wrong result.
            assert done.code != 0 and re.search("Race reported|are wrong", done.output), done.output
        else:
            done.expect(FAILED)
            reasons = f"{NOTICED}|{OTHER_FAULTS}" if "barrier" in mistake.kind else NOTICED
            assert re.search(reasons, done.reason), done.reason


class Mistakes(Cases):
    def test_each(self):
        if not listed_mistakes():
            self.skipTest("the sample lists none")
        self.check_each(check, [(mistake,) for mistake in listed_mistakes()])
