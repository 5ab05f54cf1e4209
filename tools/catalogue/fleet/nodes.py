"""What each node has, according to gpuCheck's reports."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Gpu(NamedTuple):
    key: str  # Of its card in the fleet.
    model: str
    pci_address: str


class Node(NamedTuple):
    host: str
    time: str
    file: Path
    gpus: tuple[Gpu, ...]
    shares_name: bool = False

    @property
    def title(self) -> str:
        return f"{self.host} (in {self.file})" if self.shares_name else self.host or str(self.file)


class NodeFailure(NamedTuple):
    host: str
    uuids: tuple[str, ...]
    program: str
    file: Path
    reason: str


def by_node(failures: Iterable[NodeFailure]) -> list[list[NodeFailure]]:
    """A node that shows no card has only its name, so each run of one program counts as a node."""
    runs: Counter[tuple[str, str]] = Counter()
    nodes = defaultdict(list)
    for failure in sorted(failures):
        runs[failure.host, failure.program] += 1
        identity = failure.uuids or runs[failure.host, failure.program]
        nodes[failure.host, identity].append(failure)
    return list(nodes.values())


def current_nodes(reports: Iterable[Node]) -> list[Node]:
    """Each node once, as its newest report shows it.

    Virtual machines often share a name, so a node is known by its cards. But a job with a task for
    each GPU writes a report for each, and these add up to one node.
    """
    nodes: list[Node] = []
    seen: set[str] = set()
    growing: dict[str, int] = {}  # For a host, its latest node that is made of single GPUs.
    for report in sorted(reports, key=lambda node: (node.time, len(node.gpus), node), reverse=True):
        keys = {gpu.key for gpu in report.gpus}
        if not keys or keys & seen:
            continue
        seen |= keys
        if len(keys) == 1 and report.host:
            index = growing.get(report.host)
            address = report.gpus[0].pci_address
            if index is not None and all(gpu.pci_address != address for gpu in nodes[index].gpus):
                nodes[index] = nodes[index]._replace(gpus=nodes[index].gpus + report.gpus)
                continue
            growing[report.host] = len(nodes)
        nodes.append(report)
    names = Counter(node.host for node in nodes if node.host)
    return [node._replace(shares_name=names[node.host] > 1) for node in nodes]
