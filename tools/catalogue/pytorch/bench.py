"""Checks and times functions that return tensors, by the method of the samples' own Bench."""

from __future__ import annotations

import argparse
import ctypes
import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple

import torch  # type: ignore[import-not-found, unused-ignore]

from ..metadata.entry import Entry
from ..results.writer import Device
from . import building
from .report import Failure, Report, Waiver

OLDEST_PYTORCH = "2.6"
BUSY_CYCLES = 2_000_000  # About 1 ms, which is longer than Python takes to queue a form.
CALLS_IN_A_ROW = 100

# A tensor, and the relative and the absolute error that each of its elements allows.
Expected = tuple[Any, float, float]


class Form(NamedTuple):
    name: str  # With its suffix, up to 14 characters fit the table,
    label: str  # and up to 30 here.
    run: Callable[[], Any]  # Returns a tensor, or several.
    role: str = "alternative"  # Or "step", "library" or "limit".
    step: int | None = None  # The number of a step.


def _driver_cuda() -> str:
    version = ctypes.c_int()
    driver = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    driver.cuDriverGetVersion(ctypes.byref(version))
    return f"{version.value // 1000}.{version.value % 1000 // 10}"


def _open_device(index: int) -> Any:
    if torch.__version__ < OLDEST_PYTORCH:  # PyTorch compares this string as a version.
        raise Waiver(f"it needs PyTorch {OLDEST_PYTORCH} or newer, not {torch.__version__}")
    if not torch.version.cuda:
        raise Waiver("this PyTorch was built without CUDA")
    if not torch.cuda.is_available():
        raise Waiver("PyTorch finds no CUDA device")
    if index >= torch.cuda.device_count():
        raise Failure(f"device {index} does not exist")
    torch.cuda.set_device(index)
    return torch.cuda.get_device_properties(index)


class Bench:
    def __init__(
        self, entry: Entry, options: argparse.Namespace, report: Report, folder: Path
    ) -> None:
        self.options, self._report = options, report
        device = _open_device(self.options.device)
        report.device = Device(
            index=self.options.device,
            name=device.name,
            compute_capability=f"{device.major}.{device.minor}",
            multiprocessors=device.multi_processor_count,
            memory_bytes=device.total_memory,
            driver_cuda=_driver_cuda(),
            toolkit=torch.version.cuda,
            uuid=f"GPU-{device.uuid}",
        )
        if hasattr(device, "pci_domain_id"):  # Only newer versions of PyTorch have it.
            bus = f"{device.pci_domain_id:04x}:{device.pci_bus_id:02x}"
            report.device.pci_address = f"{bus}:{device.pci_device_id:02x}.0"
        self.capability: int = 10 * device.major + device.minor
        if not entry.support.allows(self.capability):
            raise Waiver(f"{entry.name} needs {entry.support}")
        self.note(f"This is PyTorch {torch.__version__}.")
        self.build = building.prepare(entry, self.capability, folder)
        self._scratch = torch.zeros(2 * device.L2_cache_size // 4, device="cuda")
        torch.manual_seed(self.options.seed)

    def note(self, sentence: str) -> None:
        self._report.notes.append(sentence)

    def leave_out(self, name: str, needs: str) -> None:
        self._report.leave_out(name, needs)

    def refusal_of(self, call: Callable[[], Any]) -> str:
        """Why PyTorch does not accept this call, or nothing if it does."""
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # PyTorch warns of each back end that it skips.
                call()
        except RuntimeError as error:
            return str(error).splitlines()[0]
        return ""

    def passed(self, name: str) -> None:
        """Records a check that raises its own error if it fails, as opcheck does."""
        self._report.check(name, 1)

    def check(self, name: str, results: Any, expected: Sequence[Expected]) -> None:
        """Compares a tensor, or each of several, with what is expected. A NaN never matches."""
        results = [results] if isinstance(results, torch.Tensor) else list(results)
        shapes, wanted = [r.shape for r in results], [e[0].shape for e in expected]
        if shapes != wanted:
            self._report.check(name, 0, reason=f"the shapes are {shapes}, not {wanted}")
        matched = 0
        for result, (reference, relative, absolute) in zip(results, expected):
            close = torch.isclose(result.to(reference.dtype), reference, relative, absolute)
            matched += int(close.count_nonzero())
        self._report.check(name, matched, sum(result.numel() for result in results))

    def check_refusal(self, name: str, words: str, call: Callable[[], Any]) -> None:
        """The call must raise an error whose message has these words."""
        try:
            call()
        except (RuntimeError, TypeError, ValueError) as error:
            said = str(error).partition("\n")[0]
            self._report.check(name, int(words in said), reason=f"'{words}' is not in: {said}")
        else:
            self._report.check(name, 0, reason="it was not refused")

    def check_stream(self, run: Callable[[], Any], expected: Sequence[Expected]) -> None:
        """A graph captures only PyTorch's current stream, so its replay lacks any other work."""
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            results = run()
        torch.cuda.synchronize()
        _poison(results)
        graph.replay()
        self.check("current stream", results, expected)

    def time_in_turn(
        self,
        section: str,
        forms: Sequence[tuple[Any, ...]],
        expected: Sequence[Expected],
        size: int,
        flops: int = 0,
        suffix: str = "",
    ) -> None:
        """Checks and times each form, a tuple of Form's fields, and gives the first one's ratios.

        `size` is the bytes that one run moves. A suffix, such as "_causal", ends every name.
        """
        named = [Form(name + suffix, *rest) for name, *rest in forms]
        for form, times in zip(named, self._race(named, expected, self._time)):
            self._report.add_measurement(
                section, form.name, form.label, times, size, flops, form.role, form.step
            )
        for other in named[1:]:
            self._report.ratio(f"{forms[0][0]}_vs_{other.name}", named[0].name, other.name)

    def time_shape(
        self, name: str, forms: Sequence[tuple[Any, ...]], expected: Sequence[Expected]
    ) -> None:
        """One shape of a sweep. Its ratio is the first form's against the fastest of the others."""
        named = [Form(f"{name}: {form}", *rest) for form, *rest in forms]
        ours, *theirs = map(median, self._race(named, expected, self._time))
        self._report.ratios[name] = min(theirs) / ours
        self._report.rival = named[1].label if len(theirs) == 1 else "PyTorch's fastest form"
        print(f"{name}: {ours:,.1f} us, against {min(theirs):,.1f}", flush=True)

    def time_calls(self, forms: Sequence[tuple[Any, ...]], expected: Sequence[Expected]) -> None:
        """What a call costs from Python. The tensors must be tiny, so that the GPU keeps up."""
        named = [Form(*form) for form in forms]
        for form, times in zip(named, self._race(named, expected, _time_on_host)):
            self._report.observations[f"{form.name}_call_us"] = median(times)
            self.note(f"A call of {form.name} on tiny tensors takes {median(times):.1f} us.")

    def _race(
        self, forms: list[Form], expected: Sequence[Expected], time: Callable[[Form], float]
    ) -> list[tuple[float, ...]]:
        """Each form's times. The first round is a warm-up."""
        self._run_and_check(forms, expected, "")
        rounds = [[time(form) for form in forms] for _ in range(1 + self.options.repeats)]
        self._run_and_check(forms, expected, " after timing")
        return list(zip(*rounds[1:]))

    def _run_and_check(self, forms: list[Form], expected: Sequence[Expected], when: str) -> None:
        # PyTorch reuses freed memory, so a form that wrote nothing could return an earlier answer.
        for form in forms:
            _poison(form.run())
            self.check(form.name + when, form.run(), expected)

    def _time(self, form: Form) -> float:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        self._scratch.sum()  # It empties the L2 cache, and leaves nothing to be written back.
        torch.cuda._sleep(BUSY_CYCLES)
        start.record()
        form.run()
        end.record()
        end.synchronize()
        return 1000 * float(start.elapsed_time(end))


def _time_on_host(form: Form) -> float:
    torch.cuda.synchronize()
    start = perf_counter()
    for _ in range(CALLS_IN_A_ROW):
        form.run()
    torch.cuda.synchronize()
    return 1e6 * (perf_counter() - start) / CALLS_IN_A_ROW


def _poison(results: Any) -> None:
    for tensor in [results] if isinstance(results, torch.Tensor) else results:
        tensor.fill_(float("nan"))
