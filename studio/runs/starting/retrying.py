"""What people are told before they retry a run."""

import hashlib
from dataclasses import asdict
from typing import Any

from graph.plan import Plan, PlanNode
from graph.validator import draft_plan
from runtime.catalogue import catalogue
from runtime.records import Path
from runtime.reuse.dry_run import Forecast
from runtime.step import Step
from studio.runs import slots
from studio.runs.models import Iteration, Run
from studio.runs.paths import under
from studio.runs.recording.failed_children import CHILD_FAILED
from studio.runs.services import services_for
from studio.runs.starting.differences import differences
from studio.runs.starting.edits import latest_retry
from studio.runs.starting.sending import Change, changes
from studio.storage import blob_pieces

# The estimate is asked for again and again while a run goes on.
FAILURES_READ = 500


def is_call(node: PlanNode) -> bool:
    return isinstance(node.settings, Step) and node.settings.recorded


def step_forecasts(plan: Plan, forecast: Forecast) -> list[dict[str, Any]]:
    return [
        {
            "node": node.id,
            "title": node.title,
            "kind": node.kind.info.name,
            "reused": forecast.reused.get(node.id, 0),
            "calls": forecast.calls.get(node.id, 0),
            "possible": None if node.id in forecast.uncounted else forecast.possible.get(node.id, 0),
        }
        for node in plan.nodes.values()
        if node.kind and is_call(node)
    ]


def changes_sent(plan: Plan, forecast: Forecast, earlier: Run) -> list[Change]:
    """Those of the steps that are not wholly reused."""
    called = {*forecast.calls, *forecast.possible, *forecast.uncounted}
    return [change for change in changes(plan, services_for(earlier.workspace)) if change.node in called]


def since(run: Run) -> dict[str, Any]:
    """What has happened to a run's flow after it began."""
    before, now = (draft_plan(document, catalogue())[0] for document in (run.version.document, run.flow.draft))
    later = latest_retry(run)
    attached = [] if run.batch else [each for each in run.flow.attachments.all() if each.input in now.inputs]
    return {
        "differences": [asdict(each) for each in differences(before, now)],
        "files": [each.name for each in attached if not _holds(run, each.input, each.value)],
        "draft_is_newer": run.flow.updated_at > run.created_at,
        "retried_by": later and {"id": later.pk, "number": later.number},
    }


def _holds(run: Run, input_name: str, blob: str) -> bool:
    def digest(pieces: Any) -> bytes:
        total = hashlib.sha256()
        for piece in pieces:
            total.update(piece)
        return total.digest()

    slot = run.inputs.get(input_name, {})
    return slot.get("blob") == blob or digest(slots.stream(run, slot)) == digest(blob_pieces(blob))


def failed_calls(run: Run, loop: PlanNode, parent: Path) -> dict[str, Any]:
    """The calls that the failed items have still to make, from their records alone."""
    assert loop.body
    failed = Iteration.objects.filter(under(parent), run=run, loop=loop.id, status="failed")
    records = list(failed.order_by("path").values_list("record", "cause")[:FAILURES_READ])
    calls, exact = 0, len(records) < FAILURES_READ
    for record, cause in records:
        settled = {step["node"] for step in record["steps"] if step.get("status") in (None, "skipped")}
        if cause == CHILD_FAILED:
            settled -= {step["node"] for step in record["steps"] if step.get("child") and step["output"] is None}
        left = [inner for node in loop.body.nodes if node.id not in settled for inner in node.walk()]
        calls += sum(map(is_call, left))
        exact &= not any(node.ports for node in left)
    return {"calls": round(calls * failed.count() / len(records)) if records else 0, "exact": exact}
