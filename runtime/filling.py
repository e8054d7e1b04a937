"""Working out expressions while a run goes on."""

from typing import Any

from graph.names import GUARDRAIL_NAME
from graph.plan import PlanNode
from graph.templates import FillError, Template
from graph.values import LazyList, NotLoaded
from runtime.errors import StepError
from runtime.frames import Frame, Lookup


async def loaded(value: Any) -> Any:
    return await value.load() if isinstance(value, LazyList) else value


async def fill(template: Template, lookup: Lookup) -> Any:
    """Fills a template, loading the loop outputs that it turns out to read."""
    while True:
        try:
            return template.fill(lookup)
        except NotLoaded as missing:
            await loaded(missing.lazy)
        except FillError as error:
            raise StepError(str(error), retry=False) from None


async def guardrail_fault(node: PlanNode, frame: Frame, output: Any) -> str | None:
    """Why the output does not pass. One on which the condition cannot be worked out does not pass either."""
    if node.guardrail is None:
        return None
    lookup = frame.scope(node.upstream)
    try:
        passes = await fill(node.guardrail, lambda name: output if name == GUARDRAIL_NAME else lookup(name))
    except StepError as error:
        return f"The guardrail cannot be checked on this output. {error}"
    return None if passes else f"The output does not meet the guardrail {node.policies.guardrail}"
