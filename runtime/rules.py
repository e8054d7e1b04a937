"""A node's kind and policies, worked out once for a run and not for each item."""

from collections.abc import Callable
from typing import Any

from graph.plan import PlanNode
from graph.templates import Template
from runtime.scope import Lookup
from runtime.step import Step


class Rules:
    __slots__ = ("fill", "is_call", "output_variable", "retries", "step", "timeout", "validate")

    def __init__(self, node: PlanNode) -> None:
        assert isinstance(node.settings, Step), "only a plan without errors can run"
        step, policies = node.settings, node.policies
        self.step, self.is_call, self.output_variable = step, step.recorded, policies.output_variable
        self.retries = step.default_retries if policies.max_retries is None else policies.max_retries
        self.timeout = policies.timeout or step.default_timeout
        self.fill = _all_at_once(node.templates) if node.templates else None
        self.validate: Callable[[dict[str, Any]], Step] = type(step).__pydantic_validator__.validate_python


def _all_at_once(templates: dict[str, Template]) -> Template:
    fills = [(key, template.fill) for key, template in templates.items()]

    def fill(lookup: Lookup) -> dict[str, Any]:
        filled = {}
        for key, each in fills:
            filled[key] = each(lookup)
        return filled

    return Template(fill)
