"""Finds the value that someone has named, without reading the long lists in it."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from graph.datasets import LISTS, Dataset
from graph.files import has_fields
from graph.plan import PlanNode
from graph.problems import Refusal
from graph.values import describe, parse_json, quote
from graph.wording import listed, suggestion
from runtime.records import ItemPath
from studio.reports.presenting import handed_on
from studio.reports.values.stored_objects import stored_object
from studio.runs import slots
from studio.runs.loop_output import LoopOutput
from studio.runs.models import Iteration, Run
from studio.runs.outline import outline_of
from studio.runs.packing import unpack_step
from studio.runs.paths import path_key, path_of
from studio.runs.reading import LoopReader
from studio.runs.status_chunks import holds_item

Part = Literal["output", "set_aside", "item"]
Key = str | int
_INDEX = re.compile("0|[1-9][0-9]{0,8}")


@dataclass(frozen=True)
class Place:
    """Where a value is. With nothing set, it is the run's output."""

    step: str | None = None
    part: Part = "output"
    """`set_aside` is a list step's, and `item` a loop's."""
    iteration: ItemPath = ()
    path: tuple[Key, ...] = ()
    """The keys and indexes that lead to it from there."""


def read_path(text: str) -> tuple[Key, ...]:
    """Keys with dots between them, or a JSON list of keys and indexes."""
    if not text.startswith("["):
        return tuple(int(key) if _INDEX.fullmatch(key) else key for key in text.split("."))
    with suppress(ValueError):
        keys = parse_json(text)
        if all(type(key) in (str, int) for key in keys):
            return tuple(keys)
    raise Refusal('Write a path as body.orders, or as a JSON list such as ["body", "orders"].')


class _Changed(Dataset):
    def __init__(self, entries: Dataset, change: Callable[[list[Any]], list[Any]]) -> None:
        super().__init__(len(entries))
        self._entries, self._change, self.page_size = entries, change, entries.page_size

    def load(self, start: int, stop: int) -> list[Any]:
        return self._change(self._entries.load(start, stop))


def value_at(run: Run, place: Place, *, headers: bool = False) -> Any:
    """A long list is a dataset, also inside an object."""
    value, change = _whole(run, place), handed_on(run, headers=headers)
    if place.part == "set_aside":
        value = _changed(value, _numbered)
    if change:
        value = _changed(value, change)
    for depth, key in enumerate(place.path):
        value = _inside(value, key, place.path[:depth])
        # The change has reached everything but the datasets inside an object.
        if change and isinstance(value, Dataset):
            value = _Changed(value, change)
    return value


def _changed(value: Any, change: slots.Change) -> Any:
    return _Changed(value, change) if isinstance(value, Dataset) else change(value)


def _whole(run: Run, place: Place) -> Any:
    if place.step is None:
        if place.part != "output" or place.iteration:
            raise Refusal("Name the step that is meant.")
        if not run.has_ended:
            raise Refusal(f"The run is {run.status}, and has an output once it has ended.")
        return _opened(run, run.output)
    nodes = outline_of(run).nodes
    if place.step not in nodes:
        raise Refusal(f"This run's flow has no step {quote(place.step)}.{suggestion(place.step, nodes)}")
    node = nodes[place.step]
    if place.part == "item":
        return _item(run, node, place.iteration)
    if node.parent:
        value = _in_loop(run, node, place)
    elif place.iteration:
        raise Refusal(f"The step {quote(node.id)} is in no loop, so it has no iterations.")
    elif packed := next((each for each in run.steps if each["node"] == node.id), None):
        value = _opened(run, packed.get(place.part, {}))
    else:
        raise Refusal(f"The step {quote(node.id)} has not run.")
    if place.part == "set_aside" and value is None:
        raise Refusal(f"The step {quote(node.id)} has kept no account of rows. Only a list step that has run does.")
    return value


def _opened(run: Run, slot: slots.Slot) -> Any:
    if "loop" in slot:
        last = Iteration.objects.filter(run=run, loop=slot["loop"]).order_by("path").values_list("path").last()
        reader = LoopReader(run.pk, slot["loop"])
        length = reader.position_of(path_of(last[0])[0]) + 1 if last else 0
        return LoopOutput(reader, slot["collect"], length, lambda query: query())
    return stored_object(slot["blob"]) if "blob" in slot and "length" not in slot else slots.stored_content(slot)


def _item(run: Run, loop: PlanNode, iteration: ItemPath) -> Any:
    if not (loop.body and iteration and holds_item(run.pk, loop.id, iteration)):
        raise Refusal(f"The step {quote(loop.id)} has no such item.")
    return dict(LoopReader(run.pk, loop.id).items([key := path_key(iteration)])).get(key)


def _in_loop(run: Run, node: PlanNode, place: Place) -> Any:
    assert node.parent
    if not place.iteration:
        raise Refusal(
            f"The step {quote(node.id)} is inside the loop {quote(node.parent)}. Name an iteration, or the loop."
        )
    for _, steps in list(LoopReader(run.pk, node.parent).steps([path_key(place.iteration)])):
        for packed in steps.packed:
            if packed["node"] == node.id:
                if place.part == "output":
                    return steps.output_of(packed)
                account = unpack_step(steps.whole(packed)).rows
                return account and account.listed
    raise Refusal(f"The step {quote(node.id)} has not run for that item.")


def _numbered(set_aside: list[Any]) -> list[Any]:
    """Each row with its own columns, after the number that it had in the step's list."""
    rows = []
    for entry in set_aside:
        cells, label = entry["item"] if has_fields(entry["item"]) else {"value": entry["item"]}, "row"
        while label in cells:
            label += " (number)"
        rows.append({label: entry["row"], **cells})
    return rows


def _inside(value: Any, key: Key, before: Sequence[Key]) -> Any:
    if isinstance(value, dict) and str(key) in value:
        return value[str(key)]
    if isinstance(value, LISTS) and isinstance(key, int) and 0 <= key < len(value):
        return value[key]
    where = quote(".".join(map(str, before))) if before else "The value"
    if isinstance(value, dict) and value:
        raise Refusal(f"{where} has no field {quote(str(key))}. It has {listed(value)}.")
    raise Refusal(f"{where} is {describe(value)}, which has no {quote(str(key))}.")
