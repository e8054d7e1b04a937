"""One step and one item: its settings as filled in, and its latest result."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from itertools import islice
from typing import Any

from graph.datasets import LISTS
from graph.files import files_in
from graph.names import providers
from graph.plan import PlanNode
from graph.templates import FillError
from graph.values import as_text, describe
from graph.wiring import element_name
from runtime.frames import Lookup
from runtime.samples import TRIAL_ITEMS
from runtime.secrets import Secret
from runtime.step import Step
from runtime.steps.llm import Llm
from runtime.web.disclosure import with_secrets
from studio.fields import dump_json
from studio.reports.items.correction_marks import show_correction
from studio.reports.presenting import show_step, show_top_step
from studio.runs.models import MOVING
from studio.runs.packing import unpack_step
from studio.runs.status_chunks import holds_item
from studio.secrets.models import secret_names
from studio.trials.effects import finished_step, shown
from studio.trials.filling import filled_settings
from studio.trials.history import Trace
from studio.trials.known import NotKnown
from studio.trials.prompt_size import prompt_size
from studio.trials.sample import Sample

LARGEST_OUTPUT = 50_000
LONGEST_PREVIEW = 200
MOST_FILES = 100
NOTHING: dict[str, Any] = {
    "loops": [],
    "settings": [],
    "size": None,
    "result": None,
    "is_coming": False,
    "tried": [],
    "sampled": [],
    "files": [],
    "effect": None,
    "first_items": None,
}


def preview(sample: Sample, node: PlanNode) -> dict[str, Any]:
    trace, loops = sample.trace(node), list(sample.plan.loops_around(node))[::-1]
    total = sample.turn(loops[0]).total if loops else 0
    sampled = [index for index in sample.history.sampled(loops[0]) if total is None or index < total] if loops else []
    trial = sample.history.last_trial
    tried = sampled or range(min(trial.trial or 0, total or 0) if trial else 0)
    size = prompt_size(sample.history.flow.workspace, node, sample.scope(node)) if node.kind is Llm else None
    return {
        "loops": [_loop(sample, loop) for loop in loops],
        "settings": [asdict(setting) for setting in filled_settings(node, _scope(sample, node))],
        "size": size and asdict(size),
        "result": trace and _result(sample, node, trace),
        "is_coming": _is_coming(sample, node),
        # The trial table has room for a longer sample.
        "tried": [_item_preview(sample.at((index,)), node) for index in tried] if len(tried) <= TRIAL_ITEMS else [],
        "sampled": sampled,
        "files": list(islice(_files(sample, node), MOST_FILES)),
        "effect": shown(sample.effect(node)) if finished_step(node) else None,
        "first_items": _first_items(sample, node),
    }


def _first_items(sample: Sample, node: PlanNode) -> dict[str, Any] | None:
    """The earlier loop, if what the node reads or its item comes from a trial of only some of that loop's items."""
    readers = (node, *sample.plan.loops_around(node))
    found = sample.cut_short(each for reader in readers for each in providers(sample.plan, reader))
    return found and {"loop": found[0].title, "items": found[1]}


def _loop(sample: Sample, loop: PlanNode) -> dict[str, Any]:
    turn = sample.turn(loop)
    return {"id": loop.id, "title": loop.title, "name": element_name(loop), "index": turn.path[-1], "total": turn.total}


def _files(sample: Sample, node: PlanNode) -> Iterator[dict[str, Any]]:
    """Those of the chosen item and of the items around it, and those in what the step reads."""
    for loop in sample.plan.loops_around(node):
        yield from files_in(sample.turn(loop).element)
    beside = {name for each in sample.plan.level_of(node).nodes for name in (each.id, *each.variables)}
    for name in dict.fromkeys(read.name for text in node.templates.values() for read in text.references):
        with suppress(NotKnown):
            value = sample.scope(node)(name)
            # A list from outside the loop may hold every item's files.
            if not (node.parent and isinstance(value, list)) or name in beside:
                yield from files_in(value)


def _scope(sample: Sample, node: PlanNode) -> Lookup:
    """Secrets are there by name only."""
    if not (node.kind and node.kind.reads_secrets):
        return sample.scope(node)
    names = secret_names(sample.history.flow.workspace)
    return with_secrets(sample.scope(node), {name: Secret(name, "").stand_in for name in names})


def _result(sample: Sample, node: PlanNode, trace: Trace) -> dict[str, Any]:
    run, packed, edits = trace.run, trace.own_step(node.id), sample.edits
    source = {"run": run.pk, "number": run.number, "is_trial": run.trial is not None}
    made = trace.corrected[node.id].corrections if node.id in trace.corrected else ()
    source["corrections"] = [show_correction(each, LONGEST_PREVIEW) for each in made if each.applies]
    if packed is None:
        return {**source, "step": None, "error": trace.error, "is_cut": False, "stale": None}
    if node.parent:
        step = show_step(unpack_step(packed), sample.path_of(node))
        is_cut = len(dump_json(step["output"])) > LARGEST_OUTPUT
    else:
        step = show_top_step(run, packed, LARGEST_OUTPUT)
        is_cut = step["output"] is None and not packed["output"].keys().isdisjoint({"blob", "loop"})
    stale = None
    if any(edits.outdate(run, each) for each in node.walk()):
        stale = "edited"
    elif any(edits.outdate(run, each) for each in providers(sample.plan, node)) or _fills_otherwise(sample, node, step):
        stale = "input"
    step |= {"settings": None, "output": None if is_cut else step["output"]}
    return {**source, "step": step, "error": None, "is_cut": is_cut, "stale": stale}


def _fills_otherwise(sample: Sample, node: PlanNode, step: dict[str, Any]) -> bool:
    """Whether a call's settings would now be filled in differently, as far as that is known."""
    recorded, lookup = step["settings"] or {}, _scope(sample, node)
    try:
        now = {key: node.templates[key].fill(lookup) for key in node.templates.keys() & recorded}
        now = node.settings.for_record(now) if isinstance(node.settings, Step) else now
        return not all(_is_as_recorded(now[key], recorded[key]) for key in now)
    except (NotKnown, FillError):
        return False


def _is_as_recorded(now: Any, then: Any) -> bool:
    """Of a long list that went to a child run, only the length is on record."""
    if isinstance(now, dict) and isinstance(then, dict) and now.keys() == then.keys():
        return all(_is_as_recorded(now[key], then[key]) for key in now)
    return bool(describe(now) == then if isinstance(now, LISTS) and isinstance(then, str) else now == then)


def _is_coming(sample: Sample, node: PlanNode) -> bool:
    """Whether the latest run is going, and has yet to give this result."""
    run, trace, path = next(iter(sample.history.runs), None), sample.trace(node), sample.path_of(node)
    if not run or run.status not in MOVING or not sample.history.covers(run, node) or (trace and trace.run is run):
        return False
    loops = [loop.id for loop in sample.plan.loops_around(node)][::-1]
    chosen = sample.history.chosen_items(run)
    if loops and loops[0] not in chosen:
        if run.sample:
            return holds_item(run.pk, loops[0], path[:1])
        return run.trial is None or path[0] < run.trial
    return all(chosen.get(loop, index) == index for loop, index in zip(loops, path, strict=True))


def _item_preview(sample: Sample, node: PlanNode) -> dict[str, Any]:
    trace = sample.trace(node)
    packed = trace.own_step(node.id) if trace else None
    if _is_coming(sample, node):
        state, text = "coming", ""
    elif packed is None:
        state, text = "not_run", (trace and trace.error) or ""
    else:
        step = unpack_step(packed)
        values = step.output.values() if isinstance(step.output, dict) else [step.output]
        state, text = step.status, step.error or " · ".join(as_text(value)[:LONGEST_PREVIEW] for value in values)
        if step.fell_back:
            state, text = "partial", f"Used its fallback: {text}"
    return {"index": sample.item[0], "state": state, "text": text[:LONGEST_PREVIEW]}
