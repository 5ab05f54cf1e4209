"""Builds an edited copy of the sample, for this GPU."""

import os
import shutil
from pathlib import Path

from compiling import RECIPE, build
from running import ENTRY, FOLDER, ROOT, device

# isort: split
from catalogue.metadata.nvcc import machine_code


def build_with(edit, folder):
    """Builds a copy of the sample in which `edit.file` holds the text `edit.planted()`."""
    copy = shutil.copytree(FOLDER, folder / "sample")
    (copy / edit.file).write_text(edit.planted(), "utf-8")
    changed = [s.name for s in RECIPE.sources if s.name == edit.file]
    changed = changed or [s.name for s in RECIPE.sources]  # A header can be in any of them.
    objects = map(Path, os.environ["CUDA_SAMPLE_OBJECTS"].split(":"))
    inputs = [*(copy / name for name in changed), *(o for o in objects if o.stem not in changed)]
    inputs.append(os.environ["CUDA_SAMPLES_COMMON"])
    target = ENTRY.support.target(int(device()["compute_capability"].replace(".", "")))
    return build(folder / "edited", machine_code(target), f"-I{ROOT / 'Common'}", *inputs)
