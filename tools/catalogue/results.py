"""The reader of the JSON that a sample prints with --json (see Common/helper_report.cpp)."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from .entry import name_problem
from .errors import CatalogueError

SCHEMA = 1


@dataclass(frozen=True)
class Device:
    name: str
    compute_capability: str
    multiprocessors: int
    memory_bytes: int
    driver_cuda: str
    toolkit: str


@dataclass(frozen=True)
class Measurement:
    """Times are in microseconds."""

    name: str
    label: str
    clock: str
    median: float
    minimum: float
    maximum: float
    bytes_moved: int


@dataclass
class Result:
    """One run of one program. All after `reason` is read only if the run passed."""

    file: Path
    program: str
    status: str
    reason: str
    device: Device | None = None
    benchmark: bool = False
    options: dict[str, int] = field(default_factory=dict)
    sections: dict[str, list[Measurement]] = field(default_factory=dict)
    ratios: dict[str, float | None] = field(default_factory=dict)
    observations: dict[str, float | None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else "\ufffd" for c in " ".join(text.split()))


@dataclass(frozen=True)
class _Value:
    """A JSON value that knows where it is, so that asking for the wrong type gives a message."""

    value: object
    file: Path
    path: str = ""

    def refuse(self, expected: str) -> NoReturn:
        found = json.dumps(self.value)
        shown = found if len(found) <= 40 else found[:37] + "..."
        raise CatalogueError(
            f"{self.file}: {self.path or 'the file'} is {shown}; expected {expected}"
        )

    def members(self) -> dict[str, _Value]:
        if not isinstance(self.value, dict):
            self.refuse("an object")
        return {_printable(key): self._member(key, value) for key, value in self.value.items()}

    def _member(self, key: str, value: object = None) -> _Value:
        return _Value(value, self.file, f"{self.path}.{key}".lstrip("."))

    def __getitem__(self, key: str) -> _Value:
        members = self.members()
        if key not in members:
            raise CatalogueError(f"{self.file}: {self._member(key).path} is missing")
        return members[key]

    def items(self) -> list[_Value]:
        if not isinstance(self.value, list):
            self.refuse("an array")
        return [_Value(item, self.file, f"{self.path}[{i}]") for i, item in enumerate(self.value)]

    def text(self, *choices: str) -> str:
        if not isinstance(self.value, str) or (choices and self.value not in choices):
            self.refuse(" or ".join(choices) or "a string")
        return _printable(self.value)

    def flag(self) -> bool:
        if not isinstance(self.value, bool):
            self.refuse("true or false")
        return self.value

    def number(self) -> float:
        value = self.value
        if isinstance(value, bool) or not isinstance(value, (int, float)) or not abs(value) < 1e30:
            self.refuse("a number")
        return value

    def count(self) -> int:
        if self.number() < 0 or self.number() % 1:
            self.refuse("a whole number")
        return int(self.number())

    def named_numbers(self) -> dict[str, float | None]:
        """A sample writes null for a value that is not finite."""
        return {k: None if v.value is None else v.number() for k, v in self.members().items()}


def _device(device: _Value) -> Device:
    return Device(
        device["name"].text(),
        device["compute_capability"].text(),
        device["multiprocessors"].count(),
        device["memory_bytes"].count(),
        device["driver_cuda"].text(),
        device["toolkit"].text(),
    )


def _measurement(item: _Value) -> Measurement:
    item["unit"].text("us")
    median, minimum, maximum = (item[key].number() for key in ("median", "minimum", "maximum"))
    if not 0 < minimum <= median <= maximum:
        item["median"].refuse(
            f"a positive time from its minimum, {minimum}, to its maximum, {maximum}"
        )
    name, label, clock = (
        item["name"].text(),
        item["label"].text(),
        item["clock"].text("host", "gpu"),
    )
    return Measurement(name, label, clock, median, minimum, maximum, item["bytes"].count())


def read_result(file: Path) -> Result:
    try:
        root = _Value(json.loads(file.read_bytes()), file)
    except json.JSONDecodeError as error:
        raise CatalogueError(
            f"{file}:{error.lineno}: {error.msg} at column {error.colno}; "
            "expected the output of one run with --json"
        ) from None
    except (ValueError, RecursionError) as error:
        raise CatalogueError(f"{file}: this cannot be read as JSON: {error}") from None

    if root["schema"].number() != SCHEMA:
        root["schema"].refuse(f"{SCHEMA}, the only one that this tool reads")
    if problem := name_problem(root["sample"].text()):
        root["sample"].refuse(f"a sample's name: {problem}")
    status = root["status"].text("passed", "failed", "waived")
    result = Result(file, root["sample"].text(), status, root["reason"].text())
    if status != "passed":
        return result

    result.device = _device(root["device"])
    result.benchmark = root["options"]["benchmark"].flag()
    result.options = {key: root["options"][key].count() for key in ("size", "seed", "repeats")}
    for item in root["measurements"].items():
        result.sections.setdefault(item["section"].text(), []).append(_measurement(item))
    result.ratios = root["ratios"].named_numbers()
    result.observations = root["observations"].named_numbers()
    result.notes = [note.text() for note in root["notes"].items()]
    return result


def read_folder(folder: Path) -> list[Result]:
    """One result for each program, in the order of their names."""
    results: dict[str, Result] = {}
    for file in sorted(folder.iterdir()):
        if file.suffix.lower() == ".json" and not file.name.startswith("."):
            result = read_result(file)
            first = results.setdefault(result.program.lower(), result)
            if first is not result:
                raise CatalogueError(f"{file}: {first.file} is a result of {first.program} too")
    if not results:
        raise CatalogueError(
            f"{folder} holds no .json file; `cmake --workflow --preset benchmark` writes them"
        )
    return [results[name] for name in sorted(results)]


def common_device(results: list[Result]) -> Device:
    """The one card, driver and toolkit of the runs that passed."""
    devices = {result.device: result.file for result in results if result.device}
    if not devices:
        reasons = "".join(f"\n  {r.program} {r.status}: {r.reason}" for r in results)
        raise CatalogueError(f"no run passed, so there is nothing to report:{reasons}")
    if len(devices) > 1:
        each = "".join(f"\n  {file}: {vars(device)}" for device, file in devices.items())
        raise CatalogueError(
            f"a page is about one card, driver and toolkit, and these differ:{each}"
        )
    return next(iter(devices))


def by_sample(results: list[Result]) -> dict[str, list[Result]]:
    """A program called <sample>_<suffix> is a comparison, and follows its sample."""
    samples: dict[str, list[Result]] = {}
    for result in results:
        owner = next((name for name in samples if result.program.startswith(f"{name}_")), None)
        samples.setdefault(owner or result.program, []).append(result)
    return samples
