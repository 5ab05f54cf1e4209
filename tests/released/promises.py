"""What the tests of the releases share: their files, commands, and the rule that things grow."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def run(*command):
    """In a scratch folder and with every GPU hidden, so that it goes alike on any machine."""
    environment = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    environment.pop("CUDA_SAMPLES_STRICT", None)
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", timeout=200
        )


def tool(*arguments, code=0):
    done = run(sys.executable, "-B", ROOT / "tools/samples.py", *arguments)
    assert done.returncode == code, f"exit code {done.returncode}: {done.stdout}{done.stderr}"
    return done.stdout


def stored(pattern):
    """The matching files of every release."""
    files = sorted(HERE.glob(f"*/{pattern}"))
    assert files, f"no release has {pattern}"
    return files


def title(file):
    return str(file.relative_to(HERE))


def read_json(file):
    return json.loads(file.read_text("utf-8"))


def kinds(fields):
    return {name: float if type(value) is int else type(value) for name, value in fields.items()}


def losses(released, present, place=""):
    """Where `present` lacks or has changed a value of `released`. Objects may have gained keys."""
    if isinstance(released, dict) and isinstance(present, dict):
        pairs = [(key, value, present.get(key, "missing")) for key, value in released.items()]
    elif isinstance(released, list) and isinstance(present, list) and len(released) == len(present):
        pairs = zip(range(len(released)), released, present)
    else:
        return [] if released == present else [f"{place}: {present!r}, not {released!r}"]
    return [loss for key, old, new in pairs for loss in losses(old, new, f"{place}/{key}")]
