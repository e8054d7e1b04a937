"""What differs between two runs beside their flows' documents: default models, child versions, files and inputs."""

from collections.abc import Iterator
from typing import Any

from graph.plan import Plan
from graph.text import shortened_with_length
from graph.values import as_text, quote
from runtime.steps.llm import Llm
from runtime.steps.subflow import Subflow
from studio.execution.pins import DEFAULT
from studio.execution.starting.differences import LONGEST_SHOWN, Difference
from studio.flows.models import FlowVersion
from studio.runs.models import Run
from studio.runs.slots import Slot
from studio.runs.step_summaries import brief


def changed_circumstances(before: Run, after: Run, plan: Plan) -> list[Difference]:
    """`plan` is the later run's. What one of the runs has no record of is left out."""
    old, new = (Run.objects.values_list("pins", flat=True).get(pk=run.root_id) for run in (before, after))
    pinned = [*_connections(old, new, plan), *_children(old, new)] if old and new else []
    return [*pinned, *_inputs(before, after)]


def _connections(old: Any, new: Any, plan: Plan) -> Iterator[Difference]:
    steps = [node.settings for node in plan.nodes.values()]
    models = [step for step in steps if isinstance(step, Llm) and not step.model]
    has_children = any(isinstance(step, Subflow) for step in steps)
    for name, now in new["connections"].items():
        if not (was := old["connections"].get(name)):
            continue
        title = "Default connection" if name == DEFAULT else f"Connection {quote(name)}"
        if was["name"] != now["name"]:
            yield Difference("", title, "changed", "Name", was["name"], now["name"])
        # A step that names its model does not depend on the default one.
        is_used = has_children or any(step.connection in (name, name or None) for step in models)
        if is_used and was["model"] and now["model"] and was["model"] != now["model"]:
            yield Difference("", title, "changed", "Default model", was["model"], now["model"])


def _children(old: Any, new: Any) -> Iterator[Difference]:
    changed = {
        name: (old["flows"][name], now) for name, now in new["flows"].items() if old["flows"].get(name, now) != now
    }
    versions = FlowVersion.objects.filter(pk__in=[version for pair in changed.values() for version in pair])
    numbers = dict(versions.values_list("pk", "number"))
    for name, pair in changed.items():
        was, now = (f"version {numbers[each]}" if each in numbers else "an erased version" for each in pair)
        yield Difference("", f"Flow {quote(name)}", "changed", "Published version", was, now)


def _inputs(before: Run, after: Run) -> Iterator[Difference]:
    for name in after.inputs | before.inputs:
        old, new = before.inputs.get(name), after.inputs.get(name)
        if _content(old) != _content(new):
            was, now = _described(before, name, old), _described(after, name, new)
            setting = "File" if name in before.sources or name in after.sources else "Value"
            now += " with other contents" * (was == now)
            yield Difference("", f"Input {quote(name)}", "changed", setting, was, now)


def _content(slot: Slot | None) -> Any:
    """A blob is named by its content."""
    return slot and slot.get("blob", slot)


def _described(run: Run, name: str, slot: Slot | None) -> str:
    if slot is None:
        return "its default"
    value = slot.get("value")
    if "blob" in slot:
        size = f"{slot['length']:,} items" if "length" in slot else f"{slot['size']:,} bytes"
    else:
        size = brief(value) if isinstance(value, list) else shortened_with_length(as_text(value), LONGEST_SHOWN)
    return f"{run.sources[name]['name']} ({size})" if name in run.sources else size
