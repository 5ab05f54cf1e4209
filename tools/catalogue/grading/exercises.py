"""The `exercise` command."""

from __future__ import annotations

import argparse
import shlex
import sys
from pathlib import Path

from ..errors import UsageError
from ..files import create_files
from ..metadata import collection
from ..metadata.exercise import Exercise, read_exercise
from ..metadata.schema import suggestion


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", nargs="?", help="the exercise")
    parser.add_argument("file", metavar="FILE", nargs="?", type=Path, help="a new file to write")


def _all() -> dict[str, Exercise]:
    found = map(read_exercise, collection.read_all(collection.ROOT))
    return {exercise.entry.name: exercise for exercise in found if exercise}


def find(name: str) -> Exercise:
    exercises = _all()
    if name not in exercises:
        hint = suggestion(name, exercises) or f"; there are {', '.join(exercises) or 'none'}"
        raise UsageError(f"there is no exercise called '{name}'{hint}")
    return exercises[name]


def run(args: argparse.Namespace) -> int:
    if args.name is None:
        exercises = _all()
        width = max(map(len, exercises), default=0)
        for name, exercise in exercises.items():
            print(f"{name:{width}}  {exercise.entry.title}")
        return 0
    exercise = find(args.name)
    if args.file is None:
        raise UsageError(f"name the file to write, as in: exercise {args.name} mine.cu")
    create_files({args.file: exercise.starter.read_bytes()})
    print(f"Wrote {args.file}. Fill in its solve, and then run:")
    print(f"  {shlex.join(['python3', sys.argv[0], 'grade', args.name, str(args.file)])}")
    return 0
