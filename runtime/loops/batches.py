"""How a row of a batch begins, and what a batch gives."""

from collections.abc import Iterable
from typing import Any

from graph.plan import Level
from graph.problems import Refusal
from graph.structural import BATCH_ROW
from graph.values import MISSING
from runtime.errors import Failure
from runtime.filling import unblocked
from runtime.frames import Frame
from runtime.records import IterationRecord
from runtime.usage import Usage

NOT_RUN = "The batch stopped before this row had run."


def row_frame(flow: Level, row: Any) -> Frame:
    """A row starts from its own inputs alone."""
    return Frame(flow, {}, lambda name: row if name == BATCH_ROW else MISSING)


async def bind_row(frame: Frame, row: Any) -> None:
    """Gives the frame the row's inputs. If they are refused, it has failed before its first step."""
    assert frame.level.inputs_of
    try:
        # Reading a number may take a look at the other rows, for their decimal sign.
        frame.inherited = await unblocked(frame.level.inputs_of, row)
    except Refusal as refusal:
        frame.failures[-1] = Failure(str(refusal), "The row does not fit the flow's inputs")


def batch_item(row: Any, record: IterationRecord) -> dict[str, Any]:
    success = record.status == "succeeded"
    error = None if success else record.error or NOT_RUN
    return {"index": record.path[0], "input": row, "success": success, "output": record.entry("last"), "error": error}


def batch_totals(run_id: str, *, succeeded: int, failed: int, total: int, usage: Usage) -> dict[str, Any]:
    """All of the result but its two lists. Rows that were not run count in `total` only."""
    return {
        "batch_id": f"batch_{run_id.replace('-', '')[:12]}",
        "succeeded": succeeded,
        "failed": failed,
        "total": total,
        "token_usage_total": {
            "prompt_tokens": usage.prompt_tokens,
            "completion_tokens": usage.completion_tokens,
            "total_tokens": usage.total_tokens,
        },
    }


def batch_result(run_id: str, rows: list[Any], records: Iterable[IterationRecord], usage: Usage) -> dict[str, Any]:
    """The whole result, in memory. `records` are those of the rows that have begun."""
    begun = {record.path[0]: record for record in records}
    items = [
        batch_item(row, begun.get(index) or IterationRecord("", (index,), "queued")) for index, row in enumerate(rows)
    ]
    statuses = [record.status for record in begun.values()]
    counts = {status: statuses.count(status) for status in ("succeeded", "failed")}
    totals = batch_totals(run_id, **counts, total=len(rows), usage=usage)
    return {**totals, "items": items, "outputs": [item["output"] for item in items]}
