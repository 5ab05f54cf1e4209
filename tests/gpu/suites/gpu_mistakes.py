"""A copy of the sample with a learner's mistake in it fails a plain run."""

import re
import shutil
import tempfile
from pathlib import Path

from building import build_with
from mistakes import UNNOTICED, expect_noticed, listed_mistakes
from running import Cases, device, execute, one_repeat, quick, sanitizer

setUpModule = device


def check(number, mistake):
    with tempfile.TemporaryDirectory() as folder:
        program = build_with(mistake, Path(folder))
        # Timing takes most of a plain run, so this repeats it only once. A mistake that passes
        # here must be found by racecheck, or by a whole plain run on an idle GPU.
        done = execute([program, "--json", *one_repeat()])
        if done.code != 0:
            expect_noticed(mistake, done)
        elif mistake.is_shy:
            print(f"{mistake.kind} in {mistake.place} changed no result ... ", end="")
            done = execute(
                [sanitizer(), "--tool=racecheck", "--error-exitcode=99", program, *quick()]
            )
            # Its pace differs, so the race may also show as a wrong result.
            assert done.code != 0 and re.search("Race reported|are wrong", done.output), done.output
        else:
            shutil.copy(program, UNNOTICED / str(number))  # For idle_gpu_mistakes_again.py.


class Mistakes(Cases):
    def test_each(self):
        shutil.rmtree(UNNOTICED, ignore_errors=True)
        UNNOTICED.mkdir(parents=True)
        if not listed_mistakes():
            self.skipTest("the sample lists none")
        self.check_each(check, enumerate(listed_mistakes()))
