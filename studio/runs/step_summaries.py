"""A step of one item, in the few words that fit on a card."""

from itertools import islice
from typing import Any

from graph.datasets import Dataset
from graph.plan import PlanNode
from graph.values import as_text
from runtime.records import ItemPath, StepRecord
from runtime.step import Step

LONGEST_VALUE = 200
MOST_FIELDS = 8


def step_summary(node: PlanNode, path: ItemPath, step: StepRecord | None) -> dict[str, Any]:
    """Without a record, the step is running."""
    summary: dict[str, Any] = {"node": node.id, "iteration": path, "status": "running", "value": "", "port": None}
    if step:
        summary |= {"status": step.status, "value": (step.error or brief(step.output))[:LONGEST_VALUE]}
        if step.fell_back:
            summary["fell_back"] = True
        if step.is_partly_done:
            summary["is_partial"] = True
        if step.status == "succeeded" and isinstance(node.settings, Step):
            summary["port"] = node.settings.port(step.output)
    return summary


def brief(value: Any) -> str:
    """Takes the same time however large the value is."""
    if not isinstance(value, dict):
        return _flat(value)
    # Text mostly says what it is, whereas "true" or "3" means nothing without its name.
    fields = islice(value.items(), MOST_FIELDS)
    parts = (
        _flat(part) if isinstance(part, str) else f"{_flat(name)}: {_flat(part) or 'null'}" for name, part in fields
    )
    return " · ".join(filter(None, parts))[:LONGEST_VALUE]


def _flat(value: Any) -> str:
    if isinstance(value, list | Dataset | dict):
        noun = "field" if isinstance(value, dict) else "item"
        return f"{len(value):,} {noun}{'' if len(value) == 1 else 's'}"
    return " ".join(as_text(value)[:LONGEST_VALUE].split())
