"""Puts into words what `compare` found, worst first."""

from __future__ import annotations

from collections import Counter, defaultdict

from ..results.figures import figure, time_unit
from .cards import Card
from .fleet import Fleet
from .nodes import by_node
from .peers import peer_findings
from .slowness import Comparison, Slowdown
from .wording import Finding, counted, some


def _duration(microseconds: float) -> str:
    unit, scale = time_unit(microseconds)
    return f"{figure(microseconds / scale)} {unit}"


def _slow_lines(slowdowns: list[Slowdown]) -> list[str]:
    """A line for each task, against the reference that it misses by most."""
    lines = {}
    for slow in sorted(slowdowns, key=lambda slow: (-slow.factor, slow)):
        if slow.task not in lines:
            lines[slow.task] = (
                f"{slow.task.title}: {figure(slow.factor)}x the time of {slow.reference} "
                f"({_duration(slow.median)}, not {_duration(slow.expected)})"
            )
    return list(lines.values())


def _failure_lines(card: Card) -> list[str]:
    """A broken card fails every sample for one reason, which is given once."""
    samples = defaultdict(list)
    for sample, reason in sorted(card.failures):
        samples[reason].append(sample)
    return [f"{some(names, 'sample')}: {reason}" for reason, names in samples.items()]


def _about(card: Card, slowdowns: list[Slowdown]) -> Finding:
    source = card.model if card.title == str(card.file) else f"{card.model}, in {card.file}"
    details = _failure_lines(card) + _slow_lines(slowdowns)
    return Finding("FAILED" if card.failures else "SLOW", card.title, details, source)


def _failed(fleet: Fleet, comparison: Comparison) -> list[Finding]:
    """In the order of their titles, which puts a node just before its cards."""
    found = [_about(c, comparison.slow.get(k, [])) for k, c in fleet.cards.items() if c.failures]
    for failures in by_node(fleet.node_failures):
        details = [f"{failure.reason} (in {failure.file})" for failure in failures]
        found.append(Finding("FAILED", failures[0].host, details))
    return sorted(found)


def _slow(fleet: Fleet, comparison: Comparison) -> list[Finding]:
    ranked = sorted(
        (-max(slow.factor for slow in slowdowns), _about(fleet.cards[key], slowdowns))
        for key, slowdowns in comparison.slow.items()
    )
    return [finding for _, finding in ranked if finding.kind == "SLOW"]


def _absent(fleet: Fleet, baseline: Fleet) -> tuple[list[Finding], list[str]]:
    """The baseline's cards that are missing, by host, and those that gave way to a new one."""
    newcomers = Counter(  # Nodes may share a name, and each newcomer stands for only one card.
        (card.host, card.pci_address)
        for card in fleet.cards.values()
        if card.uuid and card.host and card.uuid not in baseline.cards
    )
    # Single results with no card or host in common, such as the published ones, are only a
    # reference for their model. Nobody expects to find their cards here.
    hosts = {card.host for card in fleet.cards.values() if card.host}
    is_same_fleet = any(
        card.in_report or card.uuid in fleet.cards or card.host in hosts
        for card in baseline.cards.values()
    )
    missing, replaced = defaultdict(list), []
    for card in baseline.cards.values():
        if card.uuid and card.uuid not in fleet.cards:
            if newcomers[card.host, card.pci_address]:
                newcomers[card.host, card.pci_address] -= 1
                replaced.append(card.title)
            elif is_same_fleet:
                missing[card.host or str(card.file)].append(f"{card.pci_address} {card.uuid}")
    return [
        Finding("MISSING", f"{host}: {counted(len(cards), 'card')} of the baseline", sorted(cards))
        for host, cards in sorted(missing.items())
    ], replaced


def _errors(
    fleet: Fleet, baseline: Fleet | None, comparison: Comparison, only: set[str]
) -> list[Finding]:
    errors = sorted(fleet.errors)
    if baseline:
        errors += [f"in the baseline, {error}" for error in sorted(baseline.errors)]
    compared = {name for task in comparison.compared_tasks for name in (task.sample, task.title)}
    errors += [f"--only names {name}, which was not compared" for name in sorted(only - compared)]
    if not comparison.compared:
        errors.append(
            "nothing could be compared: that takes two cards of one model, or a card and a "
            "baseline, that timed the same work with the same options"
        )
    elif baseline and not comparison.compared_with_baseline:
        errors.append("nothing could be compared with the baseline: no earlier timing is alike")
    return [Finding("ERROR", error, []) for error in errors]


def _notes(fleet: Fleet, comparison: Comparison, replaced: list[str]) -> list[Finding]:
    def titles(keys: list[str]) -> list[str]:
        return sorted(fleet.cards[key].title for key in keys)

    notes = [
        Finding("NOTE", f"{counted(len(cards), 'card')} {remark}", cards)
        for cards, remark in (
            (titles(comparison.not_compared), "had no timing that could be compared"),
            (
                titles(comparison.not_in_baseline),
                "could not be matched to the baseline by UUID, only by model",
            ),
            (titles(comparison.unlike_own_baseline), "had no earlier timing of the same work"),
            (sorted(replaced), "of the baseline gave way to a new one in the same slot"),
        )
        if cards
    ]
    if waivers := Counter(waiver for card in fleet.cards.values() for waiver in card.waivers):
        details = [
            f"{sample} on {counted(cards, 'card')}: {reason}"
            for (sample, reason), cards in sorted(waivers.items())
        ]
        notes.append(Finding("NOTE", counted(sum(waivers.values()), "waived run"), details))
    return notes


def findings(
    fleet: Fleet,
    baseline: Fleet | None,
    comparison: Comparison,
    only: set[str],
    allow_differences: bool,
) -> list[Finding]:
    missing, replaced = _absent(fleet, baseline) if baseline else ([], [])
    return [
        *_failed(fleet, comparison),
        *missing,
        *_errors(fleet, baseline, comparison, only),
        *_slow(fleet, comparison),
        *peer_findings(fleet, only, allow_differences),
        *_notes(fleet, comparison, replaced),
    ]
