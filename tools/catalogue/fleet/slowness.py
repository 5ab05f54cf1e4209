"""Decides which timings are slow: beside the card's model, and beside a baseline."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import median_low
from typing import NamedTuple

from .cards import Card, Task, Timing

FAST_ONE_IN = 20  # The fastest twentieth of a model's cards show what it can do.


class Slowdown(NamedTuple):
    task: Task
    median: float
    expected: float
    reference: str

    @property
    def factor(self) -> float:
        return self.median / self.expected


@dataclass
class Comparison:
    """Cards are given by their keys in the fleet."""

    slow: dict[str, list[Slowdown]] = field(default_factory=dict)
    timings: int = 0
    compared: int = 0
    compared_with_baseline: int = 0
    compared_tasks: set[Task] = field(default_factory=set)
    not_compared: list[str] = field(default_factory=list)
    not_in_baseline: list[str] = field(default_factory=list)
    unlike_own_baseline: list[str] = field(default_factory=list)


def _limit(reference: Timing, typical: Timing, tolerance: float) -> float:
    """What a card's best repeat may take: the tolerance comes on top of the noise.

    A few repeats on one card can agree by luck, so the noise is at least what its model shows.
    """
    _, median, maximum = reference
    _, typical_median, typical_maximum = typical
    noise = max(maximum - median, typical_maximum - typical_median)
    return median * (1 + tolerance / 100) + noise


def _healthy(figures: array[float], tolerance: float) -> Timing:
    """The median timing, unless that is itself slow beside the fastest cards."""
    best, medians, worst = figures[::3], figures[1::3], figures[2::3]
    # The low median, so that of two cards the slow one does not set half of its own standard.
    typical = median_low(best), median_low(medians), median_low(worst)
    # In a large fleet, one card that is oddly fast must not make all the others slow.
    card = medians.index(sorted(medians)[len(medians) // FAST_ONE_IN])
    fast = best[card], medians[card], worst[card]
    return fast if typical[0] > _limit(fast, typical, tolerance) else typical


def _typical(cards: Iterable[Card], quorum: int, tolerance: float) -> dict[Task, Timing]:
    """The timing of a healthy card, for each task that at least `quorum` cards did."""
    figures: dict[Task, array[float]] = defaultdict(lambda: array("d"))
    for card in cards:
        for task, timing in card.timings().items():
            figures[task].extend(timing)
    return {
        task: _healthy(each, tolerance) for task, each in figures.items() if len(each) >= 3 * quorum
    }


def compare(
    cards: dict[str, Card], baseline: dict[str, Card], tolerance: float, only: set[str]
) -> Comparison:
    """`tolerance` is in percent. `only` holds samples and titles of tasks, or nothing for all."""
    outcome = Comparison()
    peers = _typical(cards.values(), quorum=2, tolerance=tolerance)
    earlier_peers = _typical(baseline.values(), quorum=1, tolerance=tolerance)
    for key, card in cards.items():
        timings = {task: timing for task, timing in card.timings().items() if task.is_chosen(only)}
        own = baseline.get(card.uuid)
        earlier = own.timings() if own else earlier_peers
        if own and own.runs == card.runs:  # A report that was left over is not its own baseline.
            earlier = {}
        with_peers, with_earlier = timings.keys() & peers.keys(), timings.keys() & earlier.keys()
        for tasks, references, typical, name in (
            (with_peers, peers, peers, "its model"),
            (
                with_earlier,
                earlier,
                earlier_peers,
                "its baseline" if own else "the baseline's model",
            ),
        ):
            for task in tasks:
                (best, median, _), reference = timings[task], references[task]
                if best > _limit(reference, typical[task], tolerance):
                    found = Slowdown(task, median, reference[1], name)
                    outcome.slow.setdefault(key, []).append(found)

        compared = with_peers | with_earlier
        outcome.timings += len(timings)
        outcome.compared += len(compared)
        outcome.compared_with_baseline += len(with_earlier)
        outcome.compared_tasks |= compared
        if not compared:
            outcome.not_compared.append(key)
        if baseline and not own:
            outcome.not_in_baseline.append(key)
        elif own and not with_earlier:
            outcome.unlike_own_baseline.append(key)
    return outcome
