"""What `verbose` prints: a loop's item count, and then one line as each item ends."""

import sys

from graph.plan import PlanNode
from graph.structural import LOOP_TOTAL
from runtime.frames import Frame
from runtime.records import LoopSource
from studio.sdk.values import bounded_repr

LONGEST_OUTPUT, LONGEST_ERROR = 100, 300


def show_count(loop: PlanNode, source: LoopSource) -> None:
    limited = f" (the first of {source.whole:,})" if source.whole > source.total else ""
    _show(len(source.parent), f"{loop.title}: {source.total:,} item{'s' * (source.total != 1)}{limited}")


def show_item(frame: Frame, rows: int) -> None:
    """`rows` is the total of a batch, whose frames have no loop variables."""
    if failure := frame.failure:
        result = f"failed. {failure.error[:LONGEST_ERROR]}"
    else:
        result = bounded_repr(frame.steps()[-1].output, LONGEST_OUTPUT)
    _show(len(frame.path), f"{frame.path[-1] + 1:,}/{frame.loop_variables.get(LOOP_TOTAL, rows):,} {result}")


def _show(depth: int, text: str) -> None:
    # An item's own text must neither break the line nor steer the terminal.
    line = "".join(letter if letter.isprintable() else " " for letter in text)
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print("  " * depth + line.encode(encoding, "backslashreplace").decode(encoding) + "\n", end="", flush=True)
