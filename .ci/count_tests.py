"""Sums up CTest's JUnit files. A run in which every test was skipped is a failure."""

import sys
from collections import Counter
from xml.etree import ElementTree


def main(files: list[str]) -> int:
    cases = [case for file in files for case in ElementTree.parse(file).iter("testcase")]
    statuses = Counter(case.get("status") for case in cases)
    passed, failed = statuses["run"], statuses["fail"]
    print(f"Tests: {passed} passed, {failed} failed, {len(cases) - passed - failed} skipped")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
