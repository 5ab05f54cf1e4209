"""Compiles a sample's source by itself, with this build's nvcc."""

import os
import subprocess
import tempfile
from pathlib import Path

from running import ENTRY, compiler_slot

# isort: split
from catalogue.metadata.nvcc import arguments
from catalogue.metadata.platforms import this_machine
from catalogue.metadata.recipe import make_recipe

RECIPE = make_recipe(ENTRY, this_machine())
NVCC = os.environ["CUDACXX"]


def nvcc_has(architecture):
    listing = subprocess.check_output([NVCC, "--list-gpu-arch"], text=True)
    return f"compute_{architecture}" in listing.split()


def nvcc(*words, folder=None):
    """This build's nvcc and host compiler. What they link finds the toolkit's libraries."""
    libraries = os.environ["CUDA_LIBRARIES"]
    # At a low priority, since all tests wait while the driver makes one's context on a busy core.
    command = ["nice", NVCC, "-ccbin", os.environ.get("CUDAHOSTCXX") or os.environ["CXX"], *words]
    command += [f"-L{libraries}", f"-Xlinker=-rpath={libraries}"]
    with compiler_slot():
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def build(output, *words):
    """With the sample's flags and libraries."""
    nvcc("-O1", *arguments(RECIPE, this_machine(), *words), "-o", output)
    return output


def compile_source(source, *options):
    """Returns what nvcc made of it."""
    with tempfile.TemporaryDirectory() as folder:
        return build(Path(folder, "output"), *options, source).read_bytes()
