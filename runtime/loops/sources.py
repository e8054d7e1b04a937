"""Decides what a pass of a loop goes through."""

from typing import Any

from graph.embedded_json import find_json
from graph.lengths import LoopLength
from graph.structural import MAX_ITERATIONS, LoopSettings
from graph.values import describe
from graph.wording import listed
from runtime.errors import StepError
from runtime.records import ItemPath, LoopSource


def loop_source(
    loop: str, parent: ItemPath, settings: LoopSettings, trial: int | None, only_item: int | None = None
) -> tuple[LoopSource, int]:
    """The source, and `loop_total`, which a trial does not change."""
    items = as_list(settings.items) if settings.mode == "linked" else None
    if items is None:
        length = LoopLength(settings.count or 0, settings.limit)
    else:
        length = LoopLength(len(items), settings.limit, settings.batch_size)
    loop_total = length.iterations
    if loop_total > settings.max_iterations:
        raising = 'Raise "max_iterations" (Most iterations), or'
        advice = raising if loop_total <= MAX_ITERATIONS else "No loop can run that many:"
        raise StepError(
            f"It would run {loop_total} iterations, but its guard allows {settings.max_iterations}. "
            f'{advice} set "limit" (Only the first) to take only the first ones.',
            cause="more iterations than max_iterations",
            retry=False,
        )
    if only_item is not None and only_item >= loop_total:
        message = f"There is no item {only_item + 1:,} to try, since the list has {loop_total:,}."
        raise StepError(message, cause="no such item", retry=False)
    first, total = (0, min(loop_total, trial or loop_total)) if only_item is None else (only_item, 1)
    if items is not None and settings.batch_size:
        items = [items[length.span(index)] for index in range(loop_total)]
    elif items is not None and length.taken < length.items:
        items = items[: length.taken]
    return LoopSource(loop, parent, total, length.iterations_without_limit, items, first), loop_total


def as_list(source: Any) -> list[Any]:
    value = source
    if isinstance(source, str):
        try:
            value = find_json(source)
        except ValueError:
            value = source
    if isinstance(value, list):
        return value
    message = f'Its "items" (List) must give a list, but gave {describe(source)}.'
    if isinstance(value, dict):
        keys = [key for key, entry in value.items() if isinstance(entry, list)]
        message += f" Lists are under its keys {listed(keys)}." if keys else " None of its keys holds a list."
    raise StepError(message, cause="its items are not a list", retry=False)
