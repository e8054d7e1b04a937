"""What differs between two documents of a flow, in so far as it can change a run."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from rest_framework import serializers

from graph.kinds import Policies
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
    """Titles, places and notes are left out."""
    found = []
    for node in after.nodes.values():
        earlier = before.nodes.get(node.id)
        if earlier is None:
            found.append(Difference(node.id, node.title, "added"))
            continue
        old, new = dict(_settings(before, earlier)), dict(_settings(after, node))
        for setting in new | old:
            if (was := as_text(old.get(setting))) != (now := as_text(new.get(setting))):
                shown = (shortened_with_length(text, LONGEST_SHOWN) for text in (was, now))
                found.append(Difference(node.id, node.title, "changed", setting, *shown))
    gone = (node for node in before.nodes.values() if node.id not in after.nodes)
    return found + [Difference(node.id, node.title, "removed") for node in gone]


def _settings(plan: Plan, node: PlanNode) -> Iterator[tuple[str, Any]]:
    """By their titles, with the defaults, so that writing one out changes nothing."""
    declared = {info.alias or name: info for name, info in node.kind.model_fields.items()} if node.kind else {}
    defaults = {key: info.default for key, info in declared.items() if not info.is_required()}
    yield "Kind", node.kind.info.title if node.kind else None
    for key, value in (defaults | node.config).items():
        yield (declared[key].title if key in declared else None) or key, value
    for key, info in Policies.model_fields.items():
        yield info.title or key, getattr(node.policies, key)
    around, level = plan.nodes.get(node.parent or ""), plan.level_of(node)
    yield "Inside", around.id if around and not around.is_batch else None
    exits = (f"{port}: " * bool(port) + level.nodes[target].id for port, target in node.exits)
    yield "Leads to", ", ".join(sorted(exits))
