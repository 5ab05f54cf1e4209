"""The Markdown page about one set of benchmark results."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from . import figures, markdown
from .markdown import escape, identifier
from .results import Device, Measurement, Result, by_sample, common_device
from .scaffold import render


def _table(header: list[str], rows: Iterable[list[str]], *numeric: int) -> str:
    return "\n".join(markdown.table(header, rows, numeric))


def _machine(device: Device) -> str:
    facts = {
        "Compute capability": device.compute_capability,
        "Multiprocessors": str(device.multiprocessors),
        "Memory": f"{figures.figure(device.memory_bytes / 2**30)} GiB",
        "Driver's CUDA version": device.driver_cuda,
        "CUDA Toolkit": device.toolkit,
    }
    return _table(["Card", escape(device.name)], ([k, escape(v)] for k, v in facts.items()))


def _measurements(runs: list[Measurement]) -> str:
    def row(run: Measurement) -> list[str]:
        numbers = [figures.median(run), figures.spread(run), figures.rate(run)]
        clock = "GPU" if run.clock == "gpu" else "host"
        return [identifier(run.name), escape(run.label), *numbers, clock]

    header = ["Variant", "What it does", "Median", "Min–max", "GB/s", "Clock"]
    return _table(header, map(row, runs), 2, 3, 4)


def _ratio(value: float | None) -> str:
    return "undefined" if value is None else f"{figures.figure(value)}×"


def _observation(value: float | None) -> str:
    if value is None:
        return "undefined"
    return figures.figure(value) if value % 1 else f"{int(value):,}"


def _program(result: Result) -> Iterator[str]:
    if result.status != "passed":
        yield f"**{result.status.upper()}**, so there are no figures: {escape(result.reason)}"
        return
    options = " ".join(f"--{name}={value}" for name, value in result.options.items())
    if result.benchmark:
        yield f"Passed with `--benchmark {options}`: {escape(result.reason)}."
    else:
        yield f"Passed with `{options}`, **not with `--benchmark`**: {escape(result.reason)}."
    for title, runs in result.sections.items():
        if title:
            yield f"**{escape(title)}**"
        yield _measurements(runs)
    for header, values, text in (
        (["Ratio", "Speed"], result.ratios, _ratio),
        (["Observation", "Value"], result.observations, _observation),
    ):
        if values:
            yield _table(header, ([identifier(k), text(v)] for k, v in values.items()), 1)
    if result.notes:
        yield "\n".join(f"- {escape(note)}" for note in result.notes)


def _samples(results: list[Result], chart_links: dict[str, str]) -> Iterator[str]:
    for sample, programs in by_sample(results).items():
        yield f"## {escape(sample)}"
        if sample in chart_links:
            yield f"![The median times of {escape(sample)}, as bars]({chart_links[sample]})"
        for result in programs:
            if result.program != sample:
                yield f"### {escape(result.program)}"
            yield from _program(result)


def make_page(results: list[Result], chart_links: dict[str, str]) -> bytes:
    """`chart_links` has the URL of each sample's chart, for those that have one."""
    return render(
        "performance.md",
        MACHINE=_machine(common_device(results)),
        SAMPLES="\n\n".join(_samples(results, chart_links)),
    )
