"""What people are told before they retry a run."""

from dataclasses import asdict
from typing import Any

from graph.cells import Notation
from graph.plan import Plan, PlanNode
from graph.validator import draft_plan
from runtime.catalogue import catalogue
from runtime.records import ItemPath
from runtime.step import Step
from studio.execution.starting.differences import differences
from studio.execution.starting.edits import fetches_for
from studio.execution.starting.repeats import full_run_before, later_runs, latest_retry
from studio.fields import dump_json
from studio.flows.models import Attachment
from studio.runs.deltas import gave_null
from studio.runs.failed_children import CHILD_FAILED
from studio.runs.models import ItemEdit, Iteration, Run
from studio.runs.paths import under
from studio.storage.blobs import digest_in, digest_of

# The estimate is asked for again and again while a run goes on.
FAILURES_READ = 500


def is_call(node: PlanNode) -> bool:
    return isinstance(node.settings, Step) and node.settings.recorded


def since(run: Run) -> dict[str, Any]:
    """What has happened to a run's flow after it began."""
    before, now = (draft_plan(document, catalogue())[0] for document in (run.version.document, run.flow.draft))
    latest = [run, *later_runs(run)][-1]
    unfinished = (each for each in (full_run_before(latest), latest) if each and not each.has_ended)
    return {
        "differences": [asdict(each) for each in differences(before, now)],
        "files": [each.name for each in _other_files(run, now)] if takes_attached_files(run) else [],
        "fetching": sorted({each.id for loop in before.top.nodes if loop.body for each in fetches_for(before, loop)}),
        "draft_is_newer": run.flow.updated_at > run.created_at,
        "retried_by": _named(latest_retry(run)),
        "replaces": _named(next(unfinished, None)),
        "revision": run.flow.revision,
    }


def takes_attached_files(run: Run) -> bool:
    """In a retry with the draft. A batch's rows and a form's file are never replaced by the author's sample."""
    return not (run.batch or run.is_of_form)


def has_the_attached_files(run: Run, draft: Plan) -> bool:
    attached = set(run.flow.attachments.values_list("input", flat=True))
    return not _other_files(run, draft) and attached >= run.sources.keys() & draft.inputs.keys()


def _other_files(run: Run, draft: Plan) -> list[Attachment]:
    return [each for each in run.flow.attachments.all() if each.input in draft.inputs and not _was_given(run, each)]


def _was_given(run: Run, file: Attachment) -> bool:
    """Whether the run had those rows in that notation, under the input's present name or an earlier one."""

    def is_in(name: str) -> bool:
        slot, notation = run.inputs[name], run.sources.get(name, {}).get("notation", file.notation)
        digest = digest_in(slot["blob"]) if "blob" in slot else digest_of(dump_json(slot["value"]).encode())
        return digest == digest_in(file.value) and Notation.from_json(notation) == Notation.from_json(file.notation)

    return any(map(is_in, [file.input] if file.input in run.inputs else run.sources))


def _named(run: Run | None) -> dict[str, Any] | None:
    return {"id": run.pk, "number": run.number} if run else None


def failed_calls(run: Run, plan: Plan, loop: PlanNode, parent: ItemPath) -> dict[str, Any]:
    """The calls that the failed items have still to make, from their records alone."""
    assert loop.body
    failed = Iteration.objects.filter(under(parent), run=run, loop=loop.id, status="failed")
    records = list(failed.order_by("path").values_list("record", "cause")[:FAILURES_READ])
    # Only a dry run can tell what an edited item will call.
    has_edits = ItemEdit.objects.filter(run=run).exists()
    calls, exact = 0, len(records) < FAILURES_READ and not has_edits
    for record, cause in records:
        if cause != CHILD_FAILED and not any(_may_go_better(step, plan) for step in record["steps"]):
            continue
        settled = {step["node"] for step in record["steps"] if step.get("status") in (None, "skipped")}
        if cause == CHILD_FAILED:
            settled -= {step["node"] for step in record["steps"] if step.get("child") and gave_null(step)}
        left = [inner for node in loop.body.nodes if node.id not in settled for inner in node.walk()]
        calls += sum(map(is_call, left))
        exact &= not any(node.ports for node in left)
    count = failed.count()
    outermost = (run.loops.get(node.id) for node in plan.top.nodes)
    unended = sum(counts["total"] - counts["succeeded"] - counts["failed"] for counts in outermost if counts)
    return {
        "calls": round(calls * count / len(records)) if records else 0,
        "exact": exact,
        "left": unended,
        "is_all": not unended and not has_edits and _nothing_else_is_called(run, plan, loop, count),
    }


def _may_go_better(step: dict[str, Any], plan: Plan) -> bool:
    """A bad input, or an expression that cannot be filled in, fails in the same way again, before any call."""
    if step.get("status") in (None, "skipped"):
        return False
    node = plan.nodes[step["node"]]
    if node.body:
        return any(map(is_call, node.walk()))
    return is_call(node) and (step["status"] != "failed" or "attempts" in step)


def _nothing_else_is_called(run: Run, plan: Plan, loop: PlanNode, failed: int) -> bool:
    """A retry also does the other failures, the steps that the fixed items lead to, and what was edited since."""
    line = [loop, *plan.loops_around(loop)]
    beside = (node for each in line for node in plan.level_of(each).nodes if node is not each)
    before = {node for each in line for node in plan.level_of(each).among(each.upstream)}
    if any(is_call(inner) for node in beside if node not in before for inner in node.walk()):
        return False
    inside = {node.id for node in loop.walk()} | {node.id for node in line}
    if run.loops.get(loop.id, {}).get("failed") != failed:
        return False
    if any(counts["failed"] for name, counts in run.loops.items() if name not in inside):
        return False
    changed = since(run)
    is_edited = changed["draft_is_newer"] and (changed["differences"] or changed["files"])
    return not is_edited and not changed["retried_by"]
