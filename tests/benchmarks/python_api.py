"""What the Python API itself costs for each item: three trivial functions, sequential, parallel and recorded.

Each way runs at two sizes, to show whether an item's cost grows with the list. The import is timed in a new process.

    python -m tests.benchmarks.python_api [ITEMS]
"""

import os
import subprocess
import sys
import tempfile
import time

from studio.sdk import AgentFlow, loop

BODY = [
    lambda ctx: "{id}:{name}".format(**ctx.variables["item"]),
    lambda ctx: ctx.previous_result.upper(),
    lambda ctx: f"<{ctx.previous_result}>",
]
IMPORT = "import time; began = time.perf_counter(); import studio.sdk; print(time.perf_counter() - began)"


def measure(size, parallel, record):
    rows = [{"id": index, "name": f"n{index}"} for index in range(size)]
    flow = AgentFlow([loop(BODY, over="rows", parallel=parallel, max_iterations=size)], {"rows": rows})
    wall, cpu = time.perf_counter(), time.process_time()
    output = flow.start(record=record)["output"]
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    assert output == [f"<{index}:N{index}>" for index in range(size)]
    return f"{size:>9,} items  {1000 * wall / size:.3f} ms each  {1000 * cpu / size:.3f} ms of CPU each"


def main(size):
    print(f"import      {float(subprocess.check_output([sys.executable, '-c', IMPORT])):.3f} s")
    with tempfile.TemporaryDirectory() as home:
        os.environ["LOOPSTUDIO_HOME"] = home
        for name, *way in ("sequential", False, False), ("parallel", True, False), ("recorded", False, True):
            measure(1, *way)
            for items in size // 10, size:
                print(f"{name:<11}", measure(items, *way), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
