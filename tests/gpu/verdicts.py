"""Reads the reason that a sample gives for a wrong answer."""

import re
from dataclasses import dataclass

from running import FAILED


@dataclass
class WrongAnswer:
    check: str
    wrong: int
    total: int
    shown: list  # (index, value)


def read_wrong_answer(check, reason):
    counted = re.match(r"(\d+) of (\d+) elements are wrong", reason)
    assert counted, f"{check}: {reason}"
    shown = re.findall(r"\[(\d+)\] is (\S+), expected \S+", reason)
    answer = WrongAnswer(check, int(counted[1]), int(counted[2]), [(int(i), v) for i, v in shown])
    assert len(shown) == min(answer.wrong, 3), reason
    assert answer.wrong > 0 or "were never checked" in reason, reason
    return answer


def expect_wrong_answer(done):
    """The first one, which the verdict must give."""
    check, _, reason = done.expect(FAILED).reason.partition(": ")
    answer = read_wrong_answer(check, reason.partition("; then ")[0])  # That is a later failure.
    assert next(c for c in done.result["checks"] if not c["passed"])["name"] == check
    assert check.split()[0] not in done.measured
    return answer
