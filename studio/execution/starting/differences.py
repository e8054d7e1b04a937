"""The differences between two flows that can change a run, as Compare and the retry dialog list them."""

from dataclasses import dataclass
from typing import Any, Literal

from rest_framework import serializers

from graph.differences import step_changes, wires_only_in
from graph.plan import Plan, PlanNode
from graph.text import shortened_with_length
from graph.values import as_text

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
    rewired = {wire.source for wire in (*wires_only_in(before, after), *wires_only_in(after, before))}
    found = []
    for node in (*after.nodes.values(), *(each.node for each in changes.values() if each.change == "removed")):
        step = changes.get(node.id)
        if step and step.change != "changed":
            found.append(Difference(node.id, node.title, step.change))
            continue
        settings = [each for each in (step.settings if step else ()) if each.after.affects != "label"]
        found += (_changed(node, each.after.title, each.before.value, each.after.value) for each in settings)
        if node.id in rewired:
            found.append(_changed(node, "Leads to", _leads_to(before, node.id), _leads_to(after, node.id)))
    return found


def _changed(node: PlanNode, setting: str, before: Any, after: Any) -> Difference:
    shown = (shortened_with_length(as_text(value), LONGEST_SHOWN) for value in (before, after))
    return Difference(node.id, node.title, "changed", setting, *shown)


def _leads_to(plan: Plan, node: str) -> str:
    loop = plan.nodes[node].parent
    exits = ((port, "next item" if target == loop else target) for source, port, target in plan.wires if source == node)
    return ", ".join(sorted(f"{port}: {target}" if port else target for port, target in exits))
