"""Recovers the fields that results of version 0.3 and older lack, from the words that they have.

Nothing else may go by the words of a label or a note. Those releases cannot change, so neither
should these rules.
"""

from __future__ import annotations

import re
from functools import lru_cache

_ON_CPU = re.compile(r"\bno GPU\b|^CPU\b")
_NAMES = r"\w+(?:, \w+)*(?: and \w+)?"
_LEFT_OUT = re.compile(rf"Left out(?: here)?: ({_NAMES})[.,]|({_NAMES}) (?:is|are) left out\b")
_NEEDS = re.compile(r"\b(?:[Ii]t needs|[Tt]hey need) (.+)\.$")

# Two notes do not name their forms.
_IN_FULL = {
    "while and all after it": "while, unrolled, batch_overlap and tuned",
    "No concurrent managed access, so nothing is prefetched.": (
        "Left out: prefetched and migration. They need concurrent managed access."
    ),
}


@lru_cache(maxsize=4096)  # Every result of a sample has the same names and labels.
def role_and_gpu_use(program: str, name: str, label: str) -> tuple[str, bool]:
    """Nothing tells a step's number, so a step becomes an alternative."""
    _, is_comparison, suffix = program.rpartition("_")
    if label.startswith(("library:", "limit:")):
        role = label.partition(":")[0]
    elif is_comparison and f"{name}_".startswith(f"{suffix}_"):  # As cublas in roofline_cublas.
        role = "library"
    else:
        role = "alternative"
    return role, not _ON_CPU.search(label)


def left_out(notes: list[str]) -> dict[str, str]:
    """What each form needs, by its name. That is empty where its note gives another reason."""
    forms: dict[str, str] = {}
    for note in notes:
        for short, full in _IN_FULL.items():
            note = note.replace(short, full)
        if names := _LEFT_OUT.match(note):
            needs = _NEEDS.search(note)
            for name in re.split(", | and ", names[1] or names[2]):
                forms[name] = needs[1] if needs else ""
    return forms
