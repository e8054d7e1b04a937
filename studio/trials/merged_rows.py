"""How many items a loop over another's results will have. Groups and distinct rows do not grow with the list."""

import math
import re
from itertools import takewhile
from typing import NamedTuple

from graph.names import providers
from graph.plan import Plan, PlanNode
from graph.structural import ListSettings
from graph.wiring import element_name
from runtime.samples import feeding_loops
from runtime.steps.dedupe import Dedupe
from runtime.steps.group import Group

_FIELD = re.compile(r"\{\{\s*item(?:\.(?P<step>\w+))?\.(?P<field>\w+)\s*\}\}")


class Count(NamedTuple):
    fewest: int
    likely: int
    most: int


def merges_rows(plan: Plan, loop: PlanNode) -> PlanNode | None:
    """The last Group or Remove duplicates between an earlier loop and this one, unless its rows are cut up again."""
    if any(feeding_loops(plan, loop)):
        for step in takewhile(lambda each: not each.body, providers(plan, loop, rows_only=True)):
            if step.is_a(Group) or step.is_a(Dedupe):
                return step
            if isinstance(step.settings, ListSettings) and step.settings.gives == "parts":
                break
    return None


def items_in(plan: Plan, loop: PlanNode, seen: int, tried: int, earlier: Count) -> Count:
    """The loop had `seen` items where the earlier loop had `tried`."""
    scaled = Count(*(round(seen * each / tried) for each in earlier))
    if (step := merges_rows(plan, loop)) is None or scaled.likely <= seen:
        return scaled
    if step.is_a(Group) and _reads_members(loop):
        # However few the groups are, their prompts together grow with the list.
        return scaled._replace(fewest=seen)
    if allowed := _allowed_values(plan, step):
        return Count(seen, *(max(seen, min(allowed, each)) for each in scaled[1:]))
    # The fewer rows the trial merged, the more nearly their number grows as the list does.
    return Count(seen, round(seen * (earlier.likely / tried) ** min(1, seen / tried)), scaled.most)


def _reads_members(loop: PlanNode) -> bool:
    reads = (read for step in loop.walk() if step is not loop for read in step.references())
    own = (read for read in reads if read.name == element_name(loop))
    return any(key in (None, "items") for read in own for key, _ in read.keys or [(None, False)])


def _allowed_values(plan: Plan, step: PlanNode) -> int:
    """How many keys there can be, if each part of the key is an answer field with listed values. Otherwise 0."""
    maker, by = next(feeding_loops(plan, step), None), step.config.get("by")
    answers = {each.id: each.config.get("schema") for each in maker.body.nodes} if maker and maker.body else {}

    def allowed(part: object) -> int:
        if not (read := _FIELD.fullmatch(str(part).strip())) or not answers or not maker:
            return 0
        # In a collected row, a name without a step is one of the list's own columns.
        if not read["step"] and maker.config.get("collect") == "row":
            return 0
        found = answers.get(read["step"] or list(answers)[-1])
        for key in ("properties", read["field"], "enum"):
            found = found.get(key) if isinstance(found, dict) else None
        return len(found) if isinstance(found, list) else 0

    return math.prod(map(allowed, by if isinstance(by, list) and by else [by]))
