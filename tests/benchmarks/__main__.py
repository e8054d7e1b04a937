"""Runs the benchmarks named, or else all but the longest. Exits with 1 if a target is missed.

python -m tests.benchmarks [NAME ...]
"""

import sys
import time
from importlib import import_module

from tests.benchmarks import figures

USUAL = (
    *("engine", "calls", "scale", "growing", "lookup", "watched", "crowd", "uploads", "pacing", "python_api"),
    *("run_page", "insight", "live_view", "exports", "canvas", "first_page", "scans"),
)
BY_NAME_ONLY = (
    "million",
    "million_results",
    "lists",
    "long_loops",
    "large_files",
    "answers",
    "corrections",
    "cluster",
    "limits",
    "values",
    "rows_per_call",
)


def main(names):
    if unknown := set(names).difference(USUAL, BY_NAME_ONLY):
        return f"There is no benchmark {', '.join(sorted(unknown))}. Choose from {', '.join(USUAL + BY_NAME_ONLY)}."
    began = time.monotonic()
    for name in names or USUAL:
        print(f"\n`{name}`\n\n{figures.HEAD}", flush=True)
        import_module(f"tests.benchmarks.{name}").main()
    print(f"\nIt took {(time.monotonic() - began) / 60:.1f} minutes.")
    return f"Missed: {'; '.join(figures.missed)}." if figures.missed else 0


sys.exit(main(sys.argv[1:]))
