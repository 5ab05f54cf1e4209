"""older.py FOLDER: prints, as a CMake list, the older architectures to try a sample's code for."""

import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools"))
from catalogue.errors import CatalogueError  # noqa: E402
from catalogue.metadata.code_paths import code_in  # noqa: E402
from catalogue.metadata.entry import read_entry  # noqa: E402
from catalogue.metadata.testing import read_testing  # noqa: E402


def read_sample(folder):
    entry = read_entry(Path(folder, "info.xml"))
    return entry, read_testing(entry)


def older_architectures(entry):
    """The oldest that every toolkit has, and 80 too if the code can differ there."""
    can_tell = re.search(
        "__CUDA_ARCH__|<(cub/|cuda/|cooperative_groups|mma)", code_in([entry.folder])
    )
    return [n for n in (75, 80) if entry.support.allows(n) and (n == 75 or can_tell)]


if __name__ == "__main__":
    try:
        print(*older_architectures(read_sample(sys.argv[1])[0]), sep=";", end="")
    except CatalogueError as error:
        sys.exit(str(error))
