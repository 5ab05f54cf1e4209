"""Puts into words how each node differs from its peers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from . import differences
from .ages import stale_cards
from .differences import Difference
from .fleet import Fleet
from .nodes import Node, current_nodes
from .wording import Finding, counted, some


def _lines_by_node(found: Iterable[Difference], nodes: list[Node]) -> dict[str, list[str]]:
    """What is odd about a node is mostly so for all its cards and samples, and is said once."""
    titles = {gpu.key: node.title for node in nodes for gpu in node.gpus}
    samples = defaultdict(set)
    for card, sample, remark, rest in found:
        host = titles.get(card.uuid) or card.host or str(card.file)
        samples[host, card.uuid or card.model, remark, rest].add(sample)
    cards = defaultdict(list)
    for (host, name, remark, rest), names in samples.items():
        listed = some(sorted(names), "sample") if rest else ", ".join(sorted(names))
        cards[host, " ".join(filter(None, (remark, listed, rest)))].append(name)
    lines = defaultdict(list)
    for (host, text), owners in sorted(cards.items()):
        lines[host].append(f"{some(sorted(owners), 'card')}: {text}")
    return lines


def _notes(fleet: Fleet, nodes: list[Node]) -> list[Finding]:
    by_host = _lines_by_node(differences.other_drivers(fleet.cards.values()), nodes)
    drivers = [f"{host}, {'; '.join(lines)}" for host, lines in by_host.items()]
    lone = [f"{n.title}: {n.gpus[0].model}" for n in differences.nodes_without_peers(nodes)]
    return [
        Finding("NOTE", f"{counted(len(lines), 'node')} {remark}", sorted(lines))
        for lines, remark in (
            (drivers, "had another driver than most"),
            (lone, "had a model that no other node has"),
        )
        if lines
    ]


def peer_findings(fleet: Fleet, only: set[str], allowed: bool) -> list[Finding]:
    nodes = current_nodes(fleet.nodes)
    different = _lines_by_node(differences.unlike_cards(fleet.cards.values(), only), nodes)
    for node, remark in differences.unlike_nodes(nodes):
        place = "" if node.shares_name else f" (in {node.file})"
        different.setdefault(node.title, []).insert(0, remark + place)
    stale = _lines_by_node(stale_cards(fleet.cards.values()), nodes)
    found = [
        Finding(kind, host, lines)
        for kind, by_host in (("DIFFERENT", different), ("STALE", stale))
        for host, lines in sorted(by_host.items())
    ]
    if allowed:
        found = [Finding("NOTE", f"{f.title} is {f.kind.lower()}", f.details) for f in found]
    return found + _notes(fleet, nodes)
