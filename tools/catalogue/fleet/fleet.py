"""The cards and nodes that gpuCheck's reports and single results tell of."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import CatalogueError
from ..results.json_tree import Value
from ..results.reader import require_schema, result_from
from .cards import Card
from .nodes import Gpu, Node, NodeFailure


def _host(root: Value) -> str:
    host = root.optional("host")
    return host.optional_text("name") if host else ""


def _fingerprint(root: Value) -> str:
    """The same for a copy, however it is spaced or encoded."""
    return hashlib.sha256(json.dumps(root.value, sort_keys=True).encode()).hexdigest()


class Fleet:
    def __init__(self) -> None:
        self.cards: dict[str, Card] = {}  # By UUID, or by a stand-in for one.
        self.node_failures: list[NodeFailure] = []
        self.nodes: set[Node] = set()  # As each of gpuCheck's reports saw one.
        self.errors: list[str] = []

    def add(self, root: Value) -> None:
        """What is readable in a damaged report is kept, and the rest becomes an error."""
        own = Fleet()
        with own.noting_errors():
            if root.optional_text("sample") == "gpuCheck":
                own._read_report(root)
            else:
                own._read_result(root)
        self.merge(own)

    def merge(self, other: Fleet) -> None:
        for key, card in other.cards.items():
            card.share_tasks()
            if self.cards.setdefault(key, card) is not card:
                self.cards[key].absorb(card)
        self.node_failures += other.node_failures
        self.nodes |= other.nodes
        self.errors += other.errors

    @contextmanager
    def noting_errors(self) -> Iterator[None]:
        try:
            yield
        except CatalogueError as error:
            self.errors.append(str(error))
        except OSError as error:
            self.errors.append(f"{error.filename}: {error.strerror}")

    def _add_card(self, root: Value, gpu: Value, in_report: bool) -> Gpu:
        uuid, model, address = map(gpu.optional_text, ("uuid", "name", "pci_address"))
        key = uuid or f"{_fingerprint(root)} {gpu.path}"
        time = root.optional_text("time")
        self.cards.setdefault(
            key, Card(uuid, model, _host(root), address, root.file, time, in_report)
        )
        return Gpu(key, model, address)

    def _fail_node(self, root: Value, reason: str) -> None:
        cards = root["gpus"].items() if root.optional("gpus") else []
        uuids = tuple(sorted(gpu.optional_text("uuid") for gpu in cards))
        host = _host(root) or str(root.file)
        self.node_failures.append(
            NodeFailure(host, uuids, root["sample"].text(), root.file, reason)
        )

    def _read_result(self, root: Value) -> None:
        result = result_from(root)
        if result.device:
            self.cards[self._add_card(root, root["device"], in_report=False).key].add_result(result)
        else:  # Even if it was waived: a node of a fleet is meant to have a driver and a GPU.
            self._fail_node(root, f"{result.program}: {result.reason}")

    def _read_report(self, root: Value) -> None:
        require_schema(root)
        # A failed run does not explain a failed node, which may have lost a GPU as well.
        if root["status"].text("passed", "failed") == "failed":
            self._fail_node(root, root["reason"].text())
        elif not root["runs"].items():
            root["runs"].refuse("at least one run in a report that passed")
        gpus = tuple(self._add_card(root, gpu, in_report=True) for gpu in root["gpus"].items())
        self.nodes.add(Node(_host(root), root.optional_text("time"), root.file, gpus))
        for run in root["runs"].items():
            with self.noting_errors():
                if run["gpu"].count() >= len(gpus):
                    run["gpu"].refuse(f"an index into the {len(gpus)} of gpus")
                card = self.cards[gpus[run["gpu"].count()].key]
                status = run["status"].text("passed", "failed", "waived")
                card.add_verdict(run["sample"].text(), status, run.optional_text("reason"))
                if status == "passed" and (result := run.optional("result")):
                    card.add_result(result_from(result))
