"""Writes the JSON that a sample prints, for the programs that are written in Python."""

from __future__ import annotations

import re
import socket
import statistics
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from ..metadata.collection import ROOT
from .reader import SCHEMA

Json = dict[str, Any]


def _find(pattern: str, file: Path) -> str | None:
    try:
        found = re.search(pattern, file.read_text("utf-8", "replace"))
    except OSError:
        return None
    return found[1] if found else None


def _driver() -> str | None:
    """The words before the number differ between the open and the proprietary module."""
    return _find(r"\A.* (\d+(?:\.\d+)+)\s", Path("/proc/driver/nvidia/version"))


@dataclass
class Device:
    index: int
    name: str
    compute_capability: str
    multiprocessors: int
    memory_bytes: int
    driver_cuda: str
    toolkit: str
    driver: str | None = field(default_factory=_driver)
    uuid: str | None = None
    pci_address: str | None = None


def options(size: int, seed: int, repeats: int, benchmark: bool) -> Json:
    """Of a program that has neither --form nor options of its own."""
    return dict(size=size, seed=seed, repeats=repeats, benchmark=benchmark, forms=[], own={})


@dataclass
class Record:
    """What one run has found so far. Each attribute is a field of the JSON."""

    sample: str
    options: Json = field(default_factory=dict)
    device: Device | None = None
    checks: list[Json] = field(default_factory=list)
    measurements: list[Json] = field(default_factory=list)
    ratios: dict[str, float] = field(default_factory=dict)
    observations: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    left_out: list[Json] = field(default_factory=list)

    def add_check(self, name: str, matched: int, elements: int, reason: str) -> None:
        """The reason is kept only if the check failed."""
        check = dict(name=name, elements=elements, matched=matched, passed=matched == elements)
        self.checks.append(check if check["passed"] else {**check, "reason": reason})

    def add_measurement(
        self,
        section: str,
        name: str,
        label: str,
        times: Sequence[float],
        size: int,
        flops: int,
        role: str,
        step: int | None,
    ) -> None:
        """Times are the GPU's, in microseconds. The rate counts any `flops`, or else bytes."""
        median = statistics.median(times)
        label = f"{role}: {label}" if role in ("library", "limit") else label
        self.measurements.append(
            dict(name=name, label=label, role=role, step=step, uses_gpu=True, section=section)
            | dict(clock="gpu", unit="us", median=median, minimum=min(times), maximum=max(times))
            | dict(repeats=len(times), bytes=size, flops=flops, rate=(flops or size) / median / 1e3)
            | dict(rate_unit="GFLOP/s" if flops else "GB/s")
        )

    def leave_out(self, name: str, needs: str) -> None:
        self.left_out.append(dict(name=name, needs=needs))
        self.notes.append(f"Skipped {name}, which needs {needs}.")

    def as_json(self, status: str, reason: str) -> Json:
        cpu = _find(r"(?m)^model name\s*: (.+)", Path("/proc/cpuinfo"))
        return {
            "schema": SCHEMA,
            "sample": self.sample,
            "status": status,
            "reason": reason,
            **asdict(self),
            "version": _find(r"project\(\w+ VERSION ([\d.]+)", ROOT / "CMakeLists.txt"),
            "host": {"name": socket.gethostname(), "cpu": cpu},
            "time": datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ"),
        }
