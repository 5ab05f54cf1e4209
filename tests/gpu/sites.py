"""Finds the places in the source from which a run made its calls."""

import functools
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from running import clean_run, program

ROOT = Path(__file__).resolve().parents[2]
EVENTS = ("touch", "exit")
OUR_FILES = [*ROOT.glob("Common/*"), *ROOT.glob("Samples/*/*/*")]
OUR_NAMES = {file.name for file in OUR_FILES}


@dataclass(frozen=True)
class Site:
    role: str
    call: str
    place: str  # file:line
    selector: str = field(compare=False, repr=False)  # For PROBE_SITE.

    @property
    def is_launch(self):
        return self.call.endswith("cudaLaunchKernel")

    def source(self, sample):
        """The lines around the call."""
        name, line = self.place.split(":")
        file = next(f for f in OUR_FILES if f.name == name and f.parent.name in (sample, "Common"))
        return "".join(file.read_text().splitlines()[int(line) - 2 : int(line) + 1])


def places_of(executable, addresses):
    """For each return address, the innermost of its inlined frames that is in our source."""
    # The byte before a return address is still part of the call.
    command = ["addr2line", "--addresses", "--inlines", "--basenames", "-e", executable]
    command += [hex(address - 1) for address in addresses]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    places = {}
    for address, frames in zip(addresses, re.split(r"(?m)^0x\w+\n", text)[1:]):
        lines = [frame.split()[0] for frame in frames.splitlines()]
        places[address] = next((line for line in lines if line.split(":")[0] in OUR_NAMES), None)
    return places


def sites_in(sample, calls):
    addresses = sorted({address for call in calls for address in call.stack})
    places = places_of(program(sample, "probe"), addresses)
    sites = []
    for call in calls:
        depth = next(i for i, address in enumerate(call.stack) if places[address])
        selector = " ".join(map(str, [call.role, call.name, *call.stack[: depth + 1]]))
        sites.append(Site(call.role, call.name, places[call.stack[depth]], selector))
    return list(dict.fromkeys(sites))


@functools.cache
def sites_of(sample):
    """In the order in which a run first reaches them."""
    return sites_in(sample, [call for call in clean_run(sample).calls if call.name not in EVENTS])
