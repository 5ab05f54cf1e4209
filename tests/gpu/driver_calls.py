"""Makes a function fail that a sample fetches with FETCH_FROM_DRIVER.

The probe reaches only the few driver functions that probe/calls.cpp names.
"""

import atexit
import functools
import tempfile
from pathlib import Path

from building import build_with
from mistakes import Mistake
from running import ENTRY, ROOT, execute, quick

DRIVER_CALLS = [call for call in ENTRY.calls if call[2].isupper()]

# The stand-in reads no argument, so the same one serves for every signature.
STAND_IN = """
if (std::string(name) == std::getenv("FAILING_CALL")) {
  return reinterpret_cast<void*>(+[] { return std::atoi(std::getenv("FAILING_STATUS")); });
}
return function;
"""
# The edited copy lands beside the sample's sources, which then find it before Common's.
EDIT = Mistake(
    "a failing call",
    "void* fetchFromDriver(",
    "return function;",
    STAND_IN,
    "helper_cuda.h",
    folder=ROOT / "Common",
)
FOLDER = tempfile.TemporaryDirectory()
atexit.register(FOLDER.cleanup)


@functools.cache
def edited_program():
    """Call it once before any threads do."""
    return build_with(EDIT, Path(FOLDER.name))


def run_with_failing(call, status):
    environment = {"FAILING_CALL": call, "FAILING_STATUS": str(status)}
    return execute([edited_program(), "--json", *quick()], environment)
