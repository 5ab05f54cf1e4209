"""Shares the GPU's memory and the CPU's cores among tests that run side by side.

A slot is a locked file, so it is free again however its holder ends.
"""

import fcntl
import itertools
import time
from contextlib import contextmanager


@contextmanager
def one_of(total, folder):
    """Waits for one of the folder's slots."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "queue").open("w") as queue:
        fcntl.flock(queue, fcntl.LOCK_EX)  # So that only the first in line keeps trying.
        for number in itertools.cycle(range(max(1, total))):
            slot = (folder / str(number)).open("w")
            try:
                fcntl.flock(slot, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                slot.close()
                time.sleep(0.005 if number == 0 else 0)
    with slot:
        yield
