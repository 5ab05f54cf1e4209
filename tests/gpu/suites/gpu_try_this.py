"""With the answer to the README's "Try this" in it, a plain run ends as that answer says."""

import tempfile
import unittest
from pathlib import Path

from building import build_with
from running import ALL_QUEUES, FAILED, PASSED, device, execute
from try_this import read_answer

setUpModule = device


class TryThis(unittest.TestCase):
    def test_a_plain_run(self):
        answer = read_answer()
        with tempfile.TemporaryDirectory() as folder:
            done = execute([build_with(answer, Path(folder)), "--json"], ALL_QUEUES)
        done.expect(FAILED if answer.failure else PASSED, *answer.failure)
