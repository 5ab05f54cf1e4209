"""Finds the nodes and cards that differ from their peers in what they have or in what they ran.

Timings are compared only between like tasks, so a card that did something else would otherwise pass
however slow it is.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from statistics import median_high
from typing import Generic, NamedTuple, TypeVar

from ..results.figures import figure
from .cards import UNRECORDED, Card, Task
from .nodes import Node

MEMORY_TOLERANCE = 0.02  # Drivers reserve different amounts. ECC on GDDR memory takes 6%.

T = TypeVar("T", bound=Hashable)


class Difference(NamedTuple):
    """One thing about one card. In words, it is the remark, the sample, and the rest."""

    card: Card
    sample: str  # Empty if it is about the card itself.
    remark: str
    rest: str = ""


class _Usual(Generic[T]):
    """The most common of some values. Of equally common ones, it is the first."""

    def __init__(self, values: Iterable[T], abstentions: int = 0) -> None:
        counts = Counter(values)
        self.value, self.count = counts.most_common(1)[0]
        self.voters = sum(counts.values()) + abstentions

    def binds(self, card: Card) -> bool:
        """gpuCheck runs the same everywhere. Loose results may be any choice of samples, and an
        unchecked card may be meant, so only a majority shows that something is amiss with them."""
        return (card.in_report and bool(card.verdicts)) or 2 * self.count > self.voters


def _describe(models: tuple[str, ...]) -> str:
    return " and ".join(f"{count} x {model}" for model, count in Counter(models).items())


def unlike_nodes(nodes: list[Node]) -> Iterator[tuple[Node, str]]:
    """A node's peers are those on which the same model is the most common."""
    peers = defaultdict(list)
    for node in nodes:
        models = tuple(sorted(gpu.model for gpu in node.gpus))
        peers[_Usual(models).value].append((models, node))
    for group in peers.values():
        all_models = (models for models, _ in group)
        usual = _Usual(sorted(all_models, key=lambda each: (-len(each), len(set(each)), each)))
        for models, node in group:
            if models != usual.value:
                yield node, f"has {_describe(models)}, not {_describe(usual.value)}"


def nodes_without_peers(nodes: list[Node]) -> list[Node]:
    """In a fleet, those whose cards can be compared only with each other."""
    models = [{gpu.model for gpu in node.gpus} for node in nodes]
    owners = Counter(model for own in models for model in own)
    lone = [node for node, own in zip(nodes, models) if all(owners[model] == 1 for model in own)]
    return lone if len(nodes) > 1 else []


def _hardware(cards: list[Card]) -> Iterator[Difference]:
    known = [(card, card.device) for card in cards if card.device]
    if not known:
        return
    multiprocessors = median_high(device.multiprocessors for _, device in known)
    memory = median_high(device.memory_bytes for _, device in known)
    for card, device in known:
        if device.multiprocessors != multiprocessors:
            remark = f"has {device.multiprocessors} multiprocessors, not {multiprocessors}"
            yield Difference(card, "", remark)
        if abs(device.memory_bytes - memory) > MEMORY_TOLERANCE * memory:
            ours, theirs = figure(device.memory_bytes / 2**30), figure(memory / 2**30)
            yield Difference(card, "", f"has {ours} GiB of memory, not {theirs}")


def _largest_first(sets: Iterable[frozenset[T]]) -> Iterator[frozenset[T]]:
    """So that a tie goes to the cards that did more, whatever the order of the files."""
    counts = Counter(sets)
    for each in sorted(counts, key=lambda each: (-len(each), sorted(map(repr, each)))):
        yield from [each] * counts[each]


def _samples(cards: list[Card], only: set[str]) -> Iterator[Difference]:
    cards = [card for card in cards if card.uuid]  # Without one, each result is a card of its own.
    tried = [frozenset(card.tried_samples()) for card in cards]
    if not any(tried):
        return
    usual = _Usual(_largest_first(filter(None, tried)), abstentions=tried.count(frozenset()))
    chosen = {name.partition(".")[0] for name in only}
    for card, own in zip(cards, tried):
        if usual.binds(card):
            for sample in usual.value - own:
                if not only or sample in chosen:
                    remark = "waived" if sample in card.verdicts else "did not run"
                    yield Difference(card, sample, remark)


def _how_unlike(missing: frozenset[Task], own: frozenset[Task]) -> tuple[str, str]:
    theirs = min(missing)
    setups = {(task.benchmark, task.size) for task in own}
    if setups and (theirs.benchmark, theirs.size) not in setups:
        benchmark, size = min(setups)
        if benchmark != theirs.benchmark:
            return "ran", f"{'with' if benchmark else 'without'} --benchmark"
        return "ran", f"with --size={size}, not {theirs.size}"
    usual, ours = theirs.own_options, min(own, default=theirs).own_options
    if usual != ours and UNRECORDED not in (usual, ours):
        if given := [word for word in ours if word not in usual]:
            return "ran", f"with {' '.join(given)}"
        return "ran", f"without {' '.join(word for word in usual if word not in ours)}"
    if untimed := {task.name for task in missing} - {task.name for task in own}:
        return "ran", f"without {', '.join(sorted(untimed))}"
    return "timed other work in", "(another seed or version can cause this)"


def _tasks(cards: list[Card], only: set[str]) -> Iterator[Difference]:
    by_sample: dict[str, list[tuple[Card, frozenset[Task]]]] = defaultdict(list)
    chosen: dict[frozenset[Task], frozenset[Task]] = {}  # Most cards share one of these.
    for card in cards:
        for sample, tasks in card.tasks_by_sample().items():
            if tasks not in chosen:
                chosen[tasks] = frozenset(task for task in tasks if task.is_chosen(only))
            by_sample[sample].append((card, chosen[tasks]))
    for sample, group in by_sample.items():
        usual = _Usual(_largest_first(tasks for _, tasks in group))
        for card, own in group:
            missing = usual.value - own
            if missing and (usual.binds(card) or own.isdisjoint(usual.value)):
                yield Difference(card, sample, *_how_unlike(missing, own))


def _by_model(cards: Iterable[Card]) -> Iterable[list[Card]]:
    models = defaultdict(list)
    for card in cards:
        models[card.model].append(card)
    return models.values()


def unlike_cards(cards: Iterable[Card], only: set[str]) -> Iterator[Difference]:
    """A card's peers are those of its model."""
    for peers in _by_model(cards):
        yield from _hardware(peers)
        yield from _samples(peers, only)
        yield from _tasks(peers, only)


def other_drivers(cards: Iterable[Card]) -> Iterator[Difference]:
    for peers in _by_model(cards):
        known = [(card, card.device.driver) for card in peers if card.device and card.device.driver]
        if known:
            usual = _Usual(sorted((driver for _, driver in known), reverse=True)).value
            for card, driver in known:
                if driver != usual:
                    yield Difference(card, "", f"driver {driver}, not {usual}")
