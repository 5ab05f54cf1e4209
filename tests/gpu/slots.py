"""Shares the GPU's memory and the CPU's cores among tests that run side by side.

A slot is a locked file, so it is free again however its holder ends.
"""

import fcntl
import time
from contextlib import ExitStack, contextmanager


@contextmanager
def hold(folder, wanted, total):
    """Waits for that many of the folder's `total` slots, or for all if there are fewer."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        # One waiter gathers at a time. So two cannot block each other, and a large need is met.
        with (folder / "queue").open("w") as queue:
            fcntl.flock(queue, fcntl.LOCK_EX)
            others = [held.enter_context((folder / str(n)).open("w")) for n in range(total)]
            while len(others) > max(0, total - wanted):
                if free := next((file for file in others if _take(file)), None):
                    others.remove(free)
                else:
                    time.sleep(0.005)
        yield


def _take(file):
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
