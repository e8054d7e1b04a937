"""Runs, iterations and steps as the API and the commands show them."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from tempfile import SpooledTemporaryFile
from typing import Any

from graph.plan import Plan, PlanNode, gets_replies
from graph.problems import Refusal
from graph.replies import without_headers
from graph.rows import RowLayout
from graph.shapes import output_shape
from graph.structural import LoopSettings
from graph.values import quote
from graph.wording import listed
from runtime.records import ItemPath, IterationRecord, StepRecord
from runtime.tally import all_reused
from runtime.usage import Usage
from studio.asks.models import open_asks
from studio.fields import dump_json
from studio.reports.fetching_loops import fetching_loops
from studio.reports.serializers.runs import RunAskSerializer, RunSummarySerializer
from studio.reports.serializers.state import RunProgressSerializer
from studio.reports.step_asks import add_asks
from studio.runs import slots
from studio.runs.models import MOVING, Run, RunFile, Status
from studio.runs.outline import outline_of
from studio.runs.packing import LACKS, SET_ASIDE, unpack_step

PARTLY_FAILED = "Some of its inner items or child runs failed."
LARGEST_SHOWN = 2**20
LARGEST_STEP_IN_RUN = 20_000
LARGEST_COPY_IN_MEMORY = 16 * 2**20


def handed_on(run: Run, *, headers: bool = False) -> slots.Change | None:
    """What must be done to the run's values before they leave as a download."""
    return without_headers if not headers and gets_replies(outline_of(run)) else None


def chosen_loop(plan: Plan, wanted: str | None, run: Run) -> PlanNode:
    """The loop named, or else the first that has begun."""
    loops = {node.id: node for node in plan.nodes.values() if node.body}
    if not loops:
        raise Refusal("This run's flow has no loop, so it has no items.")
    if wanted is None:
        return loops[next((name for name in loops if name in run.loops), next(iter(loops)))]
    if wanted not in loops:
        raise Refusal(f"This run's flow has no loop {quote(wanted)}. It has {listed(loops)}.")
    return loops[wanted]


def _lists(run: Run) -> dict[str, Any]:
    files = RunFile.objects.filter(run=run).order_by("path", "name").values_list("name", flat=True)
    asks = RunAskSerializer(open_asks(run).defer("item", "drafts"), many=True).data
    return {"files": list(files), "asks": asks}


def stream_run(run: Run) -> Iterator[bytes]:
    """The run with its whole output and variables, however large."""
    yield dump_json({**RunSummarySerializer(run).data, **_lists(run)}).encode()[:-1] + b',"output":'
    # A loop's output is often `loop_outputs` too, and a copy is far quicker to read than its rows.
    with SpooledTemporaryFile(LARGEST_COPY_IN_MEMORY) as copy:
        repeats = {name: {"file": copy} for name, slot in run.variables.items() if slot == run.output}
        for piece in slots.stream(run, run.output):
            if repeats:
                copy.write(piece)
            yield piece
        yield b',"variables":'
        yield from slots.stream_object(run, run.variables | repeats)
    yield b"}"


def show_run(run: Run, *, can_edit: bool) -> dict[str, Any]:
    shown = show_overview(run, can_edit=can_edit) | _lists(run)
    for name, pieces in (
        ("output", slots.stream(run, run.output)),
        ("variables", slots.stream_object(run, run.variables)),
    ):
        fits, shown[name] = slots.read_within(pieces, LARGEST_SHOWN)
        shown[f"{name}_url"] = None if fits else f"/api/runs/{run.pk}/{name}/"
    return shown


def show_overview(run: Run, *, can_edit: bool) -> dict[str, Any]:
    """Without anything that grows with the number of items."""
    steps = [show_top_step(run, packed, LARGEST_STEP_IN_RUN, loops=False) for packed in run.steps]
    add_asks(run, steps)
    plan = outline_of(run)
    fetching = fetching_loops(plan)
    ahead = run.runs_ahead().filter(status__in=MOVING)
    outline = [_show_node(node) | {"only_fetches": node.id in fetching} for node in plan.nodes.values()]
    return {
        **RunSummarySerializer(run).data,
        **RunProgressSerializer(run).data,
        "can_edit": can_edit,
        "open_asks": open_asks(run).count(),
        "waits_for": ahead.values_list("pk", flat=True).first() if run.status == Status.QUEUED else None,
        "partly_done": why_output_is_partly_done(run),
        "steps": steps,
        "outline": outline,
    }


def _show_node(node: PlanNode) -> dict[str, Any]:
    return {
        "id": node.id,
        "kind": node.kind.info.name if node.kind else "unknown",
        "title": node.title,
        "parent": node.parent,
        "fields": list(output_shape(node).fields),
        "mode": node.config.get("mode") if node.body else None,
    }


def show_top_step(
    run: Run, packed: dict[str, Any], most_bytes: int = LARGEST_SHOWN, *, loops: bool = True
) -> dict[str, Any]:
    """A larger output is left to `output_url`, as is, without `loops`, one that must be read from a loop's rows."""
    slot = packed["output"]
    fits, output = (
        slots.read_within(slots.stream(run, slot), most_bytes) if loops or "loop" not in slot else (False, None)
    )
    settings = slots.read_within(slots.stream(run, packed["settings"]), most_bytes)[1]
    listed = packed.get(SET_ASIDE, {}).get("value")
    shown = show_step(unpack_step({**packed, "output": output, "settings": settings, SET_ASIDE: listed}), ())
    return shown if fits else shown | {"output_url": f"/api/runs/{run.pk}/steps/{packed['node']}/output/"}


def show_step(step: StepRecord, path: ItemPath) -> dict[str, Any]:
    attempts = [
        {"error": each.error, "duration": each.duration, **_spent(each.usage), "rows_in_call": each.rows_in_call}
        for each in step.attempts
    ]
    return {
        "node": step.node,
        "iteration": path,
        "status": step.status,
        "output": step.output,
        "output_url": None,
        "error": step.error,
        "duration": sum(each.duration for each in step.attempts) if attempts else None,
        **_spent(step.usage),
        "printed": "".join(each.printed for each in step.attempts[-1:]),
        "reasoning": "".join(each.reasoning for each in step.attempts[-1:]),
        "rows_in_call": step.attempts[-1].rows_in_call if attempts else 0,
        "reused": step.reused,
        "shared": step.shared,
        "fell_back": step.fell_back,
        "partly_done": why_partly_done(step),
        "child": step.child,
        "ask": None,
        "answered_by": step.answered_by,
        "settings": step.settings,
        "attempts": attempts,
        "rows": step.rows and {name: value for name, value in asdict(step.rows).items() if name != "joined"},
    }


def show_iteration(run: Run, loop: PlanNode, item: Any, record: IterationRecord) -> dict[str, Any]:
    return {
        "loop": loop.id,
        "iteration": record.path,
        **show_ending(run, record),
        "item": item,
        "output": _entry(loop, item, record),
        "cause": record.cause,
        "duration": record.duration,
        **_spent(record.usage),
        "steps": [show_step(step, record.path) for step in record.steps],
    }


def _entry(loop: PlanNode, item: Any, record: IterationRecord) -> Any:
    collect = loop.settings.collect if isinstance(loop.settings, LoopSettings) else "position"
    entry = record.entry(collect)
    return RowLayout.of(loop).row(item, entry) if collect == "row" and record.has_ended else entry


def show_ending(run: Run, record: IterationRecord) -> dict[str, Any]:
    is_partial = record.partial and record.status == "succeeded"
    reused = record.status == "succeeded" and all_reused(record.steps)
    error = why_partial(record.steps) if is_partial else record.error
    return {"status": run.shown_status(record.status), "is_partial": is_partial, "reused": reused, "error": error}


def why_partial(steps: Iterable[StepRecord]) -> str:
    reasons = (
        f"Step {quote(step.node)} failed, and used its fallback: {step.error}"
        if step.fell_back
        else why_partly_done(step)
        for step in steps
    )
    return next(filter(None, reasons), PARTLY_FAILED)


def why_partly_done(step: StepRecord) -> str | None:
    titles = list(dict.fromkeys(failed.title for failed in step.lacks))
    if not titles or step.status != "succeeded" or step.fell_back:
        return None
    loops = f"the loop{'s' * (len(titles) > 1)} {listed(titles)}"
    return f"This lacks the results of the rows that failed in {loops}. Retry the run to make it with them."


def why_output_is_partly_done(run: Run, node: str | None = None) -> str | None:
    """Of that top-level step, or else of the one that gave the run's output."""
    if not any(LACKS in step for step in run.steps):
        return None
    ran = {step.node: step for step in map(unpack_step, run.steps) if step.status == "succeeded"}
    if node is None and run.status == Status.PARTIAL:
        nodes = [each for each in outline_of(run).top.nodes if each.id in ran]
        node = ([each for each in nodes if each.kind and each.kind.is_result] or nodes)[-1].id
    return why_partly_done(ran[node]) if node in ran else None


def _spent(usage: Usage) -> dict[str, Any]:
    return {"tokens": usage.total_tokens, "cost": usage.cost, "tokens_estimated": usage.estimated}
