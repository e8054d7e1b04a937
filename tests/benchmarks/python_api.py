"""What the Python API itself costs for each item: three trivial functions, sequential, parallel and recorded.

Each way runs at two sizes, to show whether an item's cost grows with the list. The import is timed in a new process.
"""

import io
import os
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stderr

from studio.sdk import AgentFlow, loop
from tests.benchmarks.engine import framed
from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import numbered

SIZES = 5_000, 50_000
WAYS = {"Sequential": (False, False), "Parallel": (True, False), "Sequential and recorded": (False, True)}
BODY = [
    lambda ctx: "{id}:{name}".format(**ctx.variables["item"]),
    lambda ctx: ctx.previous_result.upper(),
    lambda ctx: f"<{ctx.previous_result}>",
]
IMPORT = "import time; began = time.perf_counter(); import studio.sdk; print(time.perf_counter() - began)"


def milliseconds_each(size, parallel, record):
    flow = AgentFlow([loop(BODY, over="rows", parallel=parallel, max_iterations=size)], {"rows": numbered(size)})
    began = time.perf_counter()
    output = flow.start(record=record)["output"]
    took = time.perf_counter() - began
    assert output == framed(size)
    return 1000 * took / size


def main():
    figure("The import", float(subprocess.check_output([sys.executable, "-c", IMPORT])), "s")
    # A recorded run announces itself there.
    with tempfile.TemporaryDirectory() as home, redirect_stderr(io.StringIO()):
        os.environ["LOOPSTUDIO_HOME"] = home
        for name, way in WAYS.items():
            milliseconds_each(1, *way)
            for size in SIZES:
                figure(f"{name}, for each of {size:,} items", milliseconds_each(size, *way), "ms")
