"""Reads files, folders and standard input into a fleet, and keeps going after a bad one."""

from __future__ import annotations

import multiprocessing
import os
import threading
from collections import defaultdict, deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path

from ..errors import CatalogueError
from ..results.reader import json_files
from . import logs
from .documents import documents
from .fleet import Fleet

MOST_READERS = 8  # A login node has many cores, but they are shared.
BATCH = 2**18  # The characters that are worth sending to another process.

_Part = tuple[Fleet, set[tuple[Path, str]]]  # With each file and task in which a report was found.


def _files(paths: list[Path], fleet: Fleet) -> list[Path]:
    files: dict[str, Path] = {}
    for path in dict.fromkeys(paths):
        with fleet.noting_errors():
            folder = str(path) != logs.STANDARD_INPUT and path.is_dir()
            found = json_files(path) if folder else [path]
            if not found:
                raise CatalogueError(f"{path} holds no .json file")
            for file in found:
                files.setdefault(os.path.realpath(file), file)
    return list(files.values())


def _batches(
    files: list[Path], fleet: Fleet, tasks: dict[Path, set[str]]
) -> Iterator[list[logs.Block]]:
    """Notes in `tasks` the labels of each file that could be read."""
    batch: list[logs.Block] = []
    size = 0
    for file in files:
        with fleet.noting_errors():
            labels = set()
            for block in logs.blocks(file):
                labels.add(block.task)
                batch.append(block)
                size += len(block.text)
                if size >= BATCH:
                    yield batch
                    batch, size = [], 0
            tasks[logs.name_of(file)] = labels - {""}
    yield batch


def _parse(batch: list[logs.Block]) -> _Part:
    fleet, found = Fleet(), set()
    for block in batch:
        for document in documents(block):
            found.add((block.file, block.task))
            if isinstance(document, CatalogueError):
                fleet.errors.append(str(document))
            else:
                fleet.add(document)
    return fleet, found


def _end_with_parent() -> None:
    """A reader would wait for its next batch for ever, if a signal ended `compare` itself."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _parts(batches: Iterator[list[logs.Block]]) -> Iterator[_Part]:
    """A thousand reports are a gigabyte, so processes share them, a few batches at a time."""
    count = min(os.cpu_count() or 1, MOST_READERS)
    with ProcessPoolExecutor(count, initializer=_end_with_parent) as readers:
        waiting: deque[Future[_Part]] = deque()
        for batch in batches:
            waiting.append(readers.submit(_parse, batch))
            if len(waiting) > 2 * count:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def read_fleet(paths: list[Path]) -> Fleet:
    fleet = Fleet()
    tasks: dict[Path, set[str]] = {}
    reported: dict[Path, set[str]] = defaultdict(set)
    for part, found in _parts(_batches(_files(paths, fleet), fleet, tasks)):
        fleet.merge(part)
        for file, task in found:
            reported[file].add(task)
    for file, labels in tasks.items():
        if not reported[file]:
            fleet.errors.append(f"{file}:1: there is no report; expected the output of --json")
        elif reported[file] != {""}:  # Only then are the labels surely srun's.
            silent = labels - reported[file]
            fleet.errors += [f"{file}: task {task} wrote no report" for task in silent]
    return fleet
