"""Working out expressions while a run goes on."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, TypeVar

from graph.datasets import Dataset, WouldBlock, abandoned
from graph.embedded_json import find_json
from graph.large_values import plain
from graph.names import GUARDRAIL_NAME
from graph.plan import PlanNode
from graph.templates import FillError, Template
from graph.values import describe
from graph.wording import listed
from runtime.errors import StepError
from runtime.frames import Frame, Lookup

T = TypeVar("T")

# Not the event loop's own threads, which a dataset's `load` may be waiting for.
_threads = ThreadPoolExecutor(16, thread_name_prefix="datasets")


async def unblocked(work: Callable[..., T], *arguments: Any) -> T:
    """`work(*arguments)`. If that has to read a dataset, it is begun again in a thread, so it must change nothing."""
    try:
        return work(*arguments)
    except WouldBlock:
        pass
    return await in_thread(work, *arguments)


async def in_thread(work: Callable[..., T], *arguments: Any) -> T:
    context, is_over = copy_context(), threading.Event()
    context.run(abandoned.set, is_over)
    try:
        return await asyncio.get_running_loop().run_in_executor(_threads, context.run, work, *arguments)
    finally:
        is_over.set()


async def loaded(value: Any) -> Any:
    """The value as plain JSON, with any dataset read into a list."""
    return await unblocked(plain, value)


async def fill(template: Template, lookup: Lookup) -> Any:
    # As `unblocked`, but without one more coroutine for each step of each item.
    try:
        try:
            return template.fill(lookup)
        except WouldBlock:
            pass
        return await in_thread(template.fill, lookup)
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


def as_list(source: Any, setting: str = '"items" (List)') -> Sequence[Any]:
    value = source
    if isinstance(source, str):
        try:
            value = find_json(source)
        except ValueError:
            value = source
    if isinstance(value, list | Dataset):
        return value
    message = f"Its {setting} must give a list, but gave {describe(source)}."
    if isinstance(value, dict):
        keys = [key for key, entry in value.items() if isinstance(entry, list)]
        message += f" Lists are under its keys {listed(keys)}." if keys else " None of its keys holds a list."
    raise StepError(message, cause="its items are not a list", retry=False)
