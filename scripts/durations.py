"""Says where the last `make test` spent its time, from the JUnit reports in a folder: `make durations`."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

SLOWEST = 15


class Case(NamedTuple):
    module: str
    name: str
    seconds: float
    """With its fixtures. A shared fixture counts for the first test that needs it in each worker."""


def print_totals(title: str, cases: list[Case], group_of: Callable[[Case], str]) -> None:
    seconds: dict[str, float] = defaultdict(float)
    for case in cases:
        seconds[group_of(case)] += case.seconds
    tests = Counter(map(group_of, cases))
    print(f"\n{'Seconds':>9} {'Tests':>6}  {title}")
    for group in sorted(seconds, key=seconds.__getitem__, reverse=True)[:SLOWEST]:
        print(f"{seconds[group]:9.1f} {tests[group]:6}  {group}")


def print_report(path: Path) -> None:
    report = ElementTree.parse(path)
    cases = [
        Case(case.attrib["classname"], case.attrib["name"], float(case.attrib["time"]))
        for case in report.iter("testcase")
    ]
    clock = sum(float(suite.attrib["time"]) for suite in report.iter("testsuite"))
    added = sum(case.seconds for case in cases)
    print(f"{path.stem}: {len(cases):,} tests took {clock:,.0f} s by the clock, and {added:,.0f} s added up")
    print_totals("Folder", cases, lambda case: ".".join(case.module.split(".")[:2]))
    print_totals("File", cases, lambda case: case.module)
    print_totals("Test", cases, lambda case: f"{case.module}.{case.name.partition('[')[0]}")
    print()


def main(folder: str) -> None:
    reports = sorted(Path(folder).glob("*.xml"))
    if not reports:
        sys.exit(f"There is no report in {folder}. Run `make test` first.")
    for path in reports:
        print_report(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
