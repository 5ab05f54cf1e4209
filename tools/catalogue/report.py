"""The `report` command."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path
from urllib.parse import quote

from . import charts
from .files import replace_files
from .page import make_page
from .results import by_sample, common_device, read_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results", metavar="RESULTS_DIR", type=Path, help="a folder of --benchmark --json outputs"
    )
    parser.add_argument(
        "--output", metavar="FILE", type=Path, help="write the page here instead of printing it"
    )
    parser.add_argument(
        "--charts", metavar="DIR", type=Path, help="draw a chart per sample here; needs matplotlib"
    )


def run(args: argparse.Namespace) -> int:
    results = read_folder(args.results)
    device = common_device(results)
    for result in results:
        if result.status != "passed":
            print(f"warning: {result.program} {result.status}: {result.reason}", file=sys.stderr)

    files: dict[Path, bytes] = {}
    links: dict[str, str] = {}
    page_folder = args.output.parent if args.output else Path()
    for sample, programs in by_sample(results).items():
        if args.charts and any(result.sections for result in programs):
            file = args.charts / f"{sample}.svg"
            files[file] = charts.draw(sample, device.name, programs)
            links[sample] = quote(Path(os.path.relpath(file, page_folder)).as_posix())

    page = make_page(results, links)
    if args.output:
        replace_files({**files, args.output: page})
    else:
        replace_files(files)
        sys.stdout.buffer.write(page)
    return 0
