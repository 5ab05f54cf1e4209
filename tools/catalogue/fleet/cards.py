"""A card, and what its runs showed, kept small enough to hold many thousands."""

from __future__ import annotations

from array import array
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..results.reader import Device, Result

UNRECORDED = ("?",)  # In place of a run's own options.


class Task(NamedTuple):
    """What must agree before two times can be compared."""

    model: str
    sample: str
    size: int
    benchmark: bool
    name: str
    clock: str
    work: int
    rate_unit: str
    uses_gpu: bool  # If not, its time varies with the node's load, and not with its cards.
    own_options: tuple[str, ...]

    @property
    def title(self) -> str:
        return f"{self.sample}.{self.name}"

    def is_chosen(self, only: set[str]) -> bool:
        """`only` holds samples and titles, or nothing for all. A CPU's form needs its own title."""
        if not only:
            return self.uses_gpu
        return self.title in only or (self.sample in only and self.uses_gpu)


Timing = tuple[float, float, float]  # The minimum, median and maximum, in microseconds.


class _Run(NamedTuple):
    time: str  # ISO 8601 in UTC, which sorts as text.
    tasks: tuple[Task, ...]
    figures: array[float]  # A Timing for each task, end to end.


class Verdict(NamedTuple):
    time: str
    tried: bool  # It passed or failed, and was not waived.


@lru_cache(maxsize=4096)
def _shared(tasks: tuple[Task, ...]) -> tuple[Task, ...]:
    """One copy for all the cards that did the same."""
    return tasks


@dataclass
class Card:
    """Any text is empty if it was not recorded. `file` and `time` are of its newest report."""

    uuid: str
    model: str
    host: str
    pci_address: str
    file: Path
    time: str
    in_report: bool  # Whether gpuCheck saw it, and not only single samples.
    device: Device | None = None
    verdicts: dict[str, Verdict] = field(default_factory=dict)  # The newest of each sample.
    failures: set[tuple[str, str]] = field(default_factory=set)  # The sample and the reason.
    waivers: set[tuple[str, str]] = field(default_factory=set)
    runs: list[_Run] = field(default_factory=list)

    @property
    def title(self) -> str:
        return " ".join(filter(None, (self.host, self.pci_address, self.uuid))) or str(self.file)

    def _keep_newest(self, sample: str, verdict: Verdict) -> None:
        self.verdicts[sample] = max(verdict, self.verdicts.get(sample, verdict))

    def add_verdict(self, sample: str, status: str, reason: str) -> None:
        self._keep_newest(sample, Verdict(self.time, status != "waived"))
        if status != "passed":
            (self.failures if status == "failed" else self.waivers).add((sample, reason))

    def add_result(self, result: Result) -> None:
        self.add_verdict(result.program, result.status, result.reason)
        self.device = result.device
        if measured := [run for section in result.sections.values() for run in section]:
            setup = result.card, result.program, result.options["size"], result.benchmark
            own = UNRECORDED if result.own_options is None else result.own_options
            tasks = [
                Task(*setup, m.name, m.clock, m.work, m.rate_unit, m.uses_gpu, own)
                for m in measured
            ]
            figures = [x for m in measured for x in (m.minimum, m.median, m.maximum)]
            self.runs.append(_Run(self.time, _shared(tuple(tasks)), array("d", figures)))

    def share_tasks(self) -> None:
        """For a card that came from another process, with copies of its own."""
        self.runs = [_Run(time, _shared(tasks), figures) for time, tasks, figures in self.runs]

    def absorb(self, other: Card) -> None:
        """Adds what another report said of this card, which may have moved to another slot."""
        newer, older = (other, self) if other.time > self.time else (self, other)
        self.model, self.file, self.time = newer.model, newer.file, newer.time
        # Some older results record neither a host nor an address.
        self.host = newer.host or older.host
        self.pci_address = newer.pci_address or older.pci_address
        self.device = newer.device or older.device
        self.in_report |= other.in_report
        for sample, verdict in other.verdicts.items():
            self._keep_newest(sample, verdict)
        self.failures |= other.failures
        self.waivers |= other.waivers
        self.runs += other.runs

    def tried_samples(self) -> set[str]:
        return {sample for sample, verdict in self.verdicts.items() if verdict.tried}

    def tasks_by_sample(self) -> dict[str, frozenset[Task]]:
        """For each sample that passed, what it timed in any run. That may be nothing."""
        failed = {sample for sample, _ in self.failures}
        tasks: dict[str, frozenset[Task]] = dict.fromkeys(self.tried_samples(), frozenset())
        for run in self.runs:
            sample = run.tasks[0].sample
            tasks[sample] = tasks.get(sample, frozenset()).union(run.tasks)
        return {sample: own for sample, own in tasks.items() if sample not in failed}

    def timings(self) -> dict[Task, Timing]:
        """The newest of each task, so that a card counts once however often it was given."""
        newest: dict[Task, Timing] = {}
        for _, tasks, figures in sorted(self.runs):
            newest.update(zip(tasks, zip(figures[::3], figures[1::3], figures[2::3])))
        return newest


def assume_own_options(cards: list[Card]) -> None:
    """A run that did not record its own options gets those with which most others did its work."""
    runs = Counter(run.tasks for card in cards for run in card.runs)
    votes: Counter[Task] = Counter()
    for tasks, count in runs.items():
        votes.update({task: count for task in tasks if task.own_options != UNRECORDED})
    ranked = sorted(votes, key=lambda task: (votes[task], task))  # So the most common wins.
    usual = {task._replace(own_options=UNRECORDED): task for task in ranked}
    assumed = {tasks: tuple(usual.get(task, task) for task in tasks) for tasks in runs}
    for card in cards:
        card.runs = [run._replace(tasks=assumed[run.tasks]) for run in card.runs]
