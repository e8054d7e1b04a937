"""What differs between two versions of a flow, other than layout and notes.

Versions, Compare, retries and stale results all read this one comparison, and choose from it by `affects`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from graph.kinds import Policies, Settings
from graph.packing import rows_per_call
from graph.plan import Plan, PlanNode, Wire
from graph.values import MISSING

# "result": what a step gives for an item. "run": how a run goes, but no item's result. "label": only what is shown.
Affects = Literal["result", "run", "label"]

LOOP_PACING = ("concurrency", "max_iterations", "on_error", "max_failures")
MODEL_PRICING = ("tier", "share_identical")


@dataclass(frozen=True)
class Setting:
    title: str
    affects: Affects
    written: Any = MISSING
    default: Any = None

    @property
    def value(self) -> Any:
        """Writing out a default changes nothing, and neither does an empty text in place of none."""
        value = self.default if self.written is MISSING else self.written
        return None if value == "" else value


@dataclass(frozen=True)
class SettingChange:
    before: Setting
    after: Setting
    key: str


@dataclass(frozen=True)
class StepChange:
    node: PlanNode
    """As it is afterwards, unless it was removed."""
    change: Literal["added", "removed", "changed"]
    settings: tuple[SettingChange, ...] = ()

    @property
    def affects_results(self) -> bool:
        return self.change != "changed" or any(each.after.affects == "result" for each in self.settings)

    @property
    def keeps_results(self) -> bool:
        """Whether a full run takes the earlier ones. With `rows_per_call` it does, at whatever size they were made."""
        changed = {each.key for each in self.settings if each.after.affects == "result"}
        return not self.affects_results or (changed == {"config.rows_per_call"} and rows_per_call(self.node) > 1)


def step_changes(before: Plan, after: Plan) -> list[StepChange]:
    found = []
    for node in after.nodes.values():
        if node.id not in before.nodes:
            found.append(StepChange(node, "added"))
        elif settings := tuple(_setting_changes(_settings(before, before.nodes[node.id]), _settings(after, node))):
            found.append(StepChange(node, "changed", settings))
    return found + [StepChange(node, "removed") for node in before.nodes.values() if node.id not in after.nodes]


def renames(before: Plan, after: Plan) -> dict[str, str]:
    """The new id by the old one, of each step that has gone while one with all its settings has come."""
    gone = {node.id: _settings(before, node) for node in before.nodes.values() if node.id not in after.nodes}
    found: dict[str, str] = {}
    for node in after.nodes.values():
        if node.id in before.nodes:
            continue
        settings = _settings(after, node)
        for old, was in gone.items():
            # A loop comes before its body, so its own new id is known by now.
            was = was | {"parent": replace(was["parent"], written=found.get(was["parent"].value, was["parent"].value))}
            if all(each.after.affects == "label" for each in _setting_changes(was, settings)):
                found[old] = node.id
                del gone[old]
                break
    return found


def wires_only_in(plan: Plan, other: Plan) -> list[Wire]:
    shared = set(other.wires)
    return [wire for wire in dict.fromkeys(plan.wires) if wire not in shared]


def _setting_changes(before: dict[str, Setting], after: dict[str, Setting]) -> Iterator[SettingChange]:
    for key, either in (after | before).items():
        unset = Setting(either.title, either.affects)
        old, new = before.get(key, unset), after.get(key, unset)
        if not _is_same(old.value, new.value):
            yield SettingChange(old, new, key)


def _settings(plan: Plan, node: PlanNode) -> dict[str, Setting]:
    written, loop = node.written, plan.nodes.get(node.parent or "")
    settings = {"kind": Setting("Kind", "result", node.kind.info.title if node.kind else written.kind)}
    for key, title, value, default in _fields(node.kind, node.config):
        is_pacing = key in (LOOP_PACING if node.is_loop else MODEL_PRICING if written.kind == "llm" else ())
        settings[f"config.{key}"] = Setting(title, "run" if is_pacing else "result", value, default)
    for key, title, value, default in _fields(Policies, written.model_extra or {}):
        settings[key] = Setting(title, "result" if key == "guardrail" else "run", value, default)
    unfinished = "\n".join(f"{each.label}: {each.text}" for each in (written.unfinished or {}).values())
    return settings | {
        "parent": Setting("Inside", "run", loop.id if loop and not loop.is_batch else MISSING),
        "title": Setting("Title", "label", written.title or MISSING),
        "unfinished": Setting("Unfinished text", "label", unfinished or MISSING),
    }


def _fields(model: type[Settings] | None, given: dict[str, Any]) -> Iterator[tuple[str, str, Any, Any]]:
    """The key, title, written value and default of each. A draft may also have keys that its kind does not know."""
    declared = {info.alias or name: info for name, info in model.model_fields.items()} if model else {}
    for key, info in declared.items():
        default = None if info.is_required() else info.get_default(call_default_factory=True)
        yield key, info.title or key, given.get(key, MISSING), default
    yield from ((key, key, value, None) for key, value in given.items() if key not in declared)


def _is_same(one: Any, other: Any) -> bool:
    """Unlike `==`, it heeds the order of keys, which a model or a Python step sees, and tells true from 1."""
    if isinstance(one, dict) and isinstance(other, dict):
        return list(one) == list(other) and all(map(_is_same, one.values(), other.values()))
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_is_same, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)
