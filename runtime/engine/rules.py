"""A node's kind and policies, worked out once for a run and not for each item."""

from collections.abc import Callable
from typing import Any

from graph.braces import brace_check
from graph.names import viewpoints
from graph.plan import Plan, PlanNode
from graph.rejections import rejection_check
from graph.templates import Template
from runtime.frames import Lookup
from runtime.step import Step


class Rules:
    __slots__ = (
        "fill",
        "follows_call_in_row",
        "is_call",
        "output_variable",
        "retries",
        "shares",
        "step",
        "timeout",
        "validate",
    )

    def __init__(self, node: PlanNode, plan: Plan) -> None:
        assert isinstance(node.settings, Step), "only a plan without errors can run"
        step, policies = node.settings, node.policies
        self.step, self.is_call, self.output_variable = step, step.recorded, policies.output_variable
        self.retries = step.default_retries if policies.max_retries is None else policies.max_retries
        self.shares = step.may_share and bool(node.config.get("share_identical"))
        self.timeout = policies.timeout or step.default_timeout
        self.fill = _all_at_once(node.templates) if node.templates else None
        # A call with {name} in its prompt or address would be paid for, and give an answer about nobody.
        if self.fill and self.is_call and (check := brace_check(plan, node)):
            self.fill = _checked(self.fill, check)
        if self.fill and (check := rejection_check(plan, node)):
            self.fill = _checked(self.fill, check)
        before = (each for view in viewpoints(plan, node) if view.loop for each in view.level.among(view.upstream))
        self.follows_call_in_row = self.is_call and any(each.kind and each.kind.recorded for each in before)
        self.validate: Callable[[dict[str, Any]], Step] = type(step).__pydantic_validator__.validate_python


def _all_at_once(templates: dict[str, Template]) -> Template:
    fills = [(key, template.fill) for key, template in templates.items()]

    def fill(lookup: Lookup) -> dict[str, Any]:
        filled = {}
        for key, each in fills:
            filled[key] = each(lookup)
        return filled

    return Template(fill)


def _checked(template: Template, check: Callable[[Lookup], None]) -> Template:
    def fill(lookup: Lookup) -> Any:
        check(lookup)
        return template.fill(lookup)

    return Template(fill)
