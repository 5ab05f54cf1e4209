"""The `compare` command."""

from __future__ import annotations

import argparse
import re
import textwrap
from collections import Counter
from pathlib import Path

from ..errors import CatalogueError
from ..results.json_tree import printable
from . import slowness
from .cards import assume_own_options
from .findings import findings
from .logs import STANDARD_INPUT
from .reading import read_fleet
from .wording import Finding, counted

WIDTH = 80
BRIEF = 3  # The details of a finding, and the lines of a detail, that are shown without --all.


def _percent(text: str) -> float:
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)?%?", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a percentage such as 20 or 7.5")
    return float(text.rstrip("%"))


def _names(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    if not all(names):
        raise argparse.ArgumentTypeError(f"'{text}' is not a list such as scan,bandwidthTest.htod")
    return names


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Exit 1 if a card or node failed, is slow, is missing or differs from its peers, "
        "if a file cannot be read, or if nothing could be compared."
    )
    parser.add_argument(
        "reports",
        metavar="REPORT",
        type=Path,
        nargs="+",
        help="a file with the --json output of gpuCheck or of samples, a folder of such files, "
        "or - for standard input",
    )
    parser.add_argument(
        "--tolerance",
        metavar="PERCENT",
        type=_percent,
        default=20,
        help="how much longer than the median a card's best repeat may take (default: 20)",
    )
    parser.add_argument(
        "--only",
        metavar="SAMPLE[.NAME],...",
        type=_names,
        action="extend",
        default=[],
        help="compare only these timings; every failure is still named",
    )
    parser.add_argument(
        "--allow-differences",
        action="store_true",
        help="only note what differs from its peers in its GPUs, in what it ran, or in its age",
    )
    parser.add_argument("--all", action="store_true", help="print every line of every finding")
    parser.add_argument(
        "--baseline",
        metavar="REPORT",
        type=Path,
        nargs="+",
        action="extend",
        help="earlier reports, to compare each card with itself too",
    )


def _print_wrapped(text: str, indent: str = "", max_lines: int | None = None) -> None:
    """Names, paths and UUIDs are never split, so that they can be searched for."""
    wrapper = textwrap.TextWrapper(
        WIDTH,
        initial_indent=indent,
        subsequent_indent="    ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    lines = wrapper.wrap(printable(text))
    print("\n".join(lines[:max_lines]))
    if max_lines and len(lines) > max_lines:
        print("    ...")


def _print_finding(finding: Finding, limit: int | None) -> None:
    _print_wrapped(f"{finding.kind} {finding.title}")
    if finding.source:
        _print_wrapped(finding.source, "  ")
    for detail in finding.details[:limit]:
        _print_wrapped(detail, "  ", limit)
    if limit and len(finding.details) > limit:
        print(f"  and {len(finding.details) - limit:,} more, which --all shows")


def run(args: argparse.Namespace) -> int:
    if Path(STANDARD_INPUT) in set(args.reports) & set(args.baseline or ()):
        raise CatalogueError("standard input can hold the reports or the baseline, but not both")
    fleet = read_fleet(args.reports)
    baseline = read_fleet(args.baseline) if args.baseline else None
    only = set(args.only)
    earlier = baseline.cards if baseline else {}
    assume_own_options([*fleet.cards.values(), *earlier.values()])
    comparison = slowness.compare(fleet.cards, earlier, args.tolerance, only)
    found = findings(fleet, baseline, comparison, only, args.allow_differences)
    for finding in found:
        _print_finding(finding, None if args.all else BRIEF)
    if found:
        print()
    _print_wrapped(
        f"Compared {comparison.compared:,} of {counted(comparison.timings, 'timing')} "
        f"of {counted(len(fleet.cards), 'card')}, with a tolerance of {args.tolerance:g}%."
    )
    kinds = Counter(finding.kind for finding in found if finding.kind != "NOTE")
    if not kinds:
        print("PASSED: no card failed, and none that was compared is slow")
        return 0
    counts = (
        counted(n, "error") if k == "ERROR" else f"{n:,} {k.lower()}" for k, n in kinds.items()
    )
    print(f"FAILED: {', '.join(counts)}")
    return 1
