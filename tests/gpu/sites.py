"""Finds the places in the source from which a run made its calls."""

import functools
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from running import BUILD, ENTRY, FOLDER, ROOT, clean_run

EVENTS = ("spoiled", "exit")
CHEVRON_LAUNCHES = ("cudaLaunchKernel", "__cudaLaunchKernel")
LAUNCHES = (*CHEVRON_LAUNCHES, "cudaLaunchKernelExC", "cudaLaunchCooperativeKernel")


@dataclass(frozen=True)
class Site:
    role: str
    call: str
    file: Path
    line: int
    # The frames in CUB or Thrust between the call and that line, which tell their launches apart.
    in_library: tuple = field(repr=False)
    selector: str = field(compare=False, repr=False)  # For PROBE_SITE.
    of_timing: bool = field(compare=False, repr=False)

    @property
    def is_launch(self):
        return self.call in LAUNCHES


def frames_at(executable, addresses):
    """For each return address, its inlined frames as (file, line), from the innermost."""
    # The byte before a return address is still part of the call.
    command = ["addr2line", "--addresses", "--inlines", "-e", executable]
    command += [hex(address - 1) for address in addresses]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return {
        address: [
            (Path(file).resolve(), int(line)) for file, line in re.findall(r"(?m)^(.+):(\d+)", part)
        ]
        for address, part in zip(addresses, re.split(r"(?m)^0x\w+\n", text)[1:])
    }


def is_ours(file):
    return any(map(file.is_relative_to, (FOLDER, ROOT / "Common", ROOT / "tests/gpu/fixture")))


def callers(call, frames):
    """The two innermost files of ours in the call's stack."""
    files = (file.name for address in call.stack for file, _ in frames[address] if is_ours(file))
    return list(dict.fromkeys(files))[:2]


def site_of_call(call, frames):
    in_library = []
    for depth, address in enumerate(call.stack, 1):
        for file, line in frames[address]:
            if is_ours(file):
                selector = " ".join(map(str, [call.role, call.name, *call.stack[:depth]]))
                timing = callers(call, frames) == ["helper_kernels.cuh", "helper_bench.cpp"]
                return Site(call.role, call.name, file, line, tuple(in_library), selector, timing)
            if {"cub", "thrust"} & set(file.parts):
                in_library.append((file, line))
    raise AssertionError(f"no line of ours made this call: {call}")


@functools.cache
def sites(name=ENTRY.name):
    """In the order in which a run first reaches them."""
    calls = [call for call in clean_run(name).calls if call.name not in EVENTS]
    addresses = sorted({address for call in calls for address in call.stack})
    frames = frames_at(BUILD / "tests" / "bin" / f"{name}_probe", addresses)
    return list(dict.fromkeys(site_of_call(call, frames) for call in calls))
