"""The differences between two flows that can change a run, as Compare and the retry dialog list them."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Literal

from rest_framework import serializers

from graph.differences import renames, step_changes
from graph.plan import Plan, PlanNode
from graph.text import shortened_with_length
from graph.values import as_text
from runtime.models.examples import examples_in_lines
from runtime.steps.llm import Llm

LONGEST_SHOWN = 5_000


@dataclass(frozen=True)
class Difference:
    node: str
    title: str
    change: Literal["added", "removed", "changed"]
    setting: str | None = None
    before: str = ""
    after: str = ""


class DifferenceSerializer(serializers.Serializer[Any]):
    node = serializers.CharField()
    title = serializers.CharField()
    change = serializers.ChoiceField(["added", "removed", "changed"])
    setting = serializers.CharField(allow_null=True, help_text="Its name in the form; null for a whole step")
    before = serializers.CharField(allow_blank=True)
    after = serializers.CharField(allow_blank=True)


def differences(before: Plan, after: Plan) -> list[Difference]:
    """In the order of the steps, with those that were removed last."""
    changes = {each.node.id: each for each in step_changes(before, after)}
    new_ids = renames(before, after)
    old_ids = {new: old for old, new in new_ids.items()}
    exits_before, exits_after = _exits(before, new_ids), _exits(after, {})
    removed = (each.node for each in changes.values() if each.change == "removed" and each.node.id not in new_ids)
    found = []
    for node in (*after.nodes.values(), *removed):
        step = changes.get(node.id)
        if node.id in old_ids:
            found.append(_changed(node, "Id", old_ids[node.id], node.id))
        elif step and step.change != "changed":
            found.append(Difference(node.id, node.title, step.change))
            continue
        settings = [each for each in (step.settings if step else ()) if each.after.affects != "label"]
        found += (_changed(node, each.after.title, each.before.value, each.after.value) for each in settings)
        if (was := exits_before.get(node.id, "")) != (now := exits_after.get(node.id, "")):
            found.append(_changed(node, "Leads to", was, now))
    return found


def _changed(node: PlanNode, setting: str, before: Any, after: Any) -> Difference:
    if node.is_a(Llm) and setting == Llm.model_fields["examples"].title:
        before, after = (examples_in_lines(value) or value for value in (before, after))
    shown = (shortened_with_length(as_text(value), LONGEST_SHOWN) for value in (before, after))
    return Difference(node.id, node.title, "changed", setting, *shown)


def _exits(plan: Plan, new_ids: dict[str, str]) -> dict[str, str]:
    """Where each step leads, in words."""
    exits = defaultdict[str, set[str]](set)
    for source, port, target in plan.wires:
        # A draft may have a wire from a step that it lacks.
        loop = plan.nodes[source].parent if source in plan.nodes else None
        name = "next item" if target == loop else new_ids.get(target, target)
        exits[new_ids.get(source, source)].add(f"{port}: {name}" if port else name)
    return {source: ", ".join(sorted(names)) for source, names in exits.items()}
