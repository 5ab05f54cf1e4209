"""Other work on the GPU can hide a missing wait. A learner's run has the GPU to itself, so a
mistake that passed beside the other tests must fail now."""

import unittest

from mistakes import UNNOTICED, expect_noticed, listed_mistakes
from running import ALL_QUEUES, device, execute

setUpModule = device


class MistakesAgain(unittest.TestCase):
    def test_each_that_went_unnoticed(self):
        for program in UNNOTICED.iterdir():
            mistake = listed_mistakes()[int(program.name)]
            with self.subTest(mistake):
                expect_noticed(mistake, execute([program, "--json"], ALL_QUEUES))
