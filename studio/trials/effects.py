"""What a list step does to its list, worked out by the step itself on as many rows as a preview may read."""

import asyncio
import threading
import time
from collections.abc import Hashable, Iterator, Sequence
from contextvars import copy_context
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

from graph.cells.notation import current_notation
from graph.datasets import abandoned, compact_json
from graph.files import is_file
from graph.plan import PlanNode
from graph.rows import columns_of
from graph.templates import FillError
from graph.values import as_text
from runtime.datasets.indexed import IndexedDataset
from runtime.errors import StepError
from runtime.frames import Lookup
from runtime.lists.step import EACH_ROW, ListStep, Shaped
from runtime.records import RowAccount
from runtime.steps.group import Group
from runtime.steps.lookup import LookUp
from runtime.steps.sort import SortRows
from studio.trials.known import (
    TOO_LARGE,
    UNTRIED,
    IndexedList,
    KnownRows,
    NotKnown,
    PartlyKnown,
    StoredList,
    first_rows,
    list_in,
    rows_of,
)

# Of processor time. A few rows can make millions, as when a chunk's size has been typed only as far as "1".
MOST_SECONDS = 1.5
MOST_KEPT, LARGEST_KEPT = 16, 16 * 2**20
SHOWN_ROWS, SHOWN_COLUMNS, LONGEST_CELL = 5, 40, 120


@dataclass(frozen=True)
class Effect:
    """It has either `given` and `account`, or one of the two texts."""

    given: KnownRows | None = None
    account: RowAccount | None = None
    total: int | None = None
    """The length of the step's list, of which the account may cover only the first rows."""
    error: str | None = None
    unknown: str | None = None

    def output(self) -> Sequence[Any]:
        if self.given is None:
            raise NotKnown(self.unknown or "not known while its step fails")
        if not self.given.is_whole:
            raise PartlyKnown({(): self.given})
        return self.given.rows


class _Deadline(threading.Event):
    def __init__(self) -> None:
        super().__init__()
        self._end = time.thread_time() + MOST_SECONDS

    def is_set(self) -> bool:
        return time.thread_time() > self._end


class _Recent:
    """Each edit asks for a preview, a scope and a save, and all three need every list step before the edited one."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, Shaped] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Shaped | None:
        return self._kept.get(key)

    def keep(self, key: Hashable, shaped: Shaped) -> None:
        if key is None or (isinstance(shaped.rows, IndexedDataset) and shaped.rows.size > LARGEST_KEPT):
            return
        with self._lock:
            self._kept.pop(key, None)
            self._kept[key] = shaped
            if len(self._kept) > MOST_KEPT:
                del self._kept[next(iter(self._kept))]


_recent = _Recent()


def finished_step(node: PlanNode) -> ListStep | None:
    """The node's list step, unless its settings have a problem, as they do while they are being chosen."""
    step = node.settings
    if not isinstance(step, ListStep) or any(step.faults()):
        return None
    return step if all(key in node.local_templates for key in step.locals() if node.config.get(key)) else None


def effect_of(node: PlanNode, lookup: Lookup) -> Effect:
    try:
        return _worked_out(node, lookup)
    except NotKnown as unknown:
        return Effect(unknown=str(unknown))
    except (FillError, StepError) as error:
        return Effect(error=str(error))
    except asyncio.CancelledError:
        return Effect(unknown=TOO_LARGE)


def _worked_out(node: PlanNode, lookup: Lookup) -> Effect:
    if not (step := finished_step(node)):
        raise NotKnown(UNTRIED)
    lists = {
        key: list_in(node, key, lookup) for key in (("items", "table") if isinstance(step, LookUp) else ("items",))
    }
    items, key = lists["items"], _key(node, lists)
    shaped = _recent.get(key) or _shaped(node, step, lists, lookup)
    _recent.keep(key, shaped)
    rows = IndexedList(shaped.rows) if isinstance(shaped.rows, IndexedDataset) else shaped.rows
    if shaped.account.read == items.total:
        return Effect(KnownRows(rows, len(rows)), shaped.account, items.total)
    keeps_length = isinstance(step, SortRows) or (isinstance(step, LookUp) and step.several != "all")
    is_start = items.is_start and not isinstance(step, SortRows | Group)
    return Effect(KnownRows(rows, items.total if keeps_length else None, is_start), shaped.account, items.total)


def _key(node: PlanNode, lists: dict[str, KnownRows]) -> Hashable:
    """All that decides the step's result. None if it reads more than stored lists."""
    identities = [known.rows.identity if isinstance(known.rows, StoredList) else None for known in lists.values()]
    totals = [known.total for known in lists.values()]
    reads = {read.name for template in node.local_templates.values() for read in template.references}
    if None in identities or reads - {EACH_ROW.name}:
        return None
    return node.kind, compact_json(node.config), node.parent is None, current_notation(), *identities, *totals


def _shaped(node: PlanNode, step: ListStep, lists: dict[str, KnownRows], lookup: Lookup) -> Shaped:
    rows = {key: first_rows(known.rows) for key, known in lists.items()}
    # With only a part of a lookup's table, rows that have a match would be shown to have none.
    if "table" in lists and len(rows["table"]) != lists["table"].total:
        raise NotKnown(TOO_LARGE)
    context = copy_context()
    context.run(abandoned.set, _Deadline())
    return context.run(step.model_copy(update=rows).shaped, node, cache(lookup))


def shown(effect: Effect) -> dict[str, Any]:
    counts = None
    if (account := effect.account) and effect.given:
        first, listed = rows_of(effect.given.rows, 0, SHOWN_ROWS), account.listed[:SHOWN_ROWS]
        counts = {
            "total": effect.total,
            "read": account.read,
            "given": account.given,
            "set_aside": account.set_aside,
            "reason": account.reason,
            "first": _table(dict(enumerate(first, 1))),
            "listed": _table({each["row"]: each["item"] for each in listed}),
        }
    return {"counts": counts, "error": effect.error, "unknown": effect.unknown}


def _table(numbered: dict[int, Any]) -> dict[str, Any]:
    rows = [dict(islice(_cells(row, ""), SHOWN_COLUMNS)) for row in numbered.values()]
    columns = list(columns_of(rows))[:SHOWN_COLUMNS]
    cells = [[row.get(column, "") for column in columns] for row in rows]
    return {"columns": columns, "numbers": list(numbered), "cells": cells}


def _cells(value: Any, path: str) -> Iterator[tuple[str, str]]:
    """Each field of an object is a column of its own."""
    if is_file(value):
        yield path, as_text(value.get("name"))[:LONGEST_CELL]
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _cells(inner, f"{path}.{key}" if path else key)
    elif not isinstance(value, list):
        yield path, as_text(value)[:LONGEST_CELL]
    elif any(isinstance(entry, dict | list) for entry in value):
        yield path, f"{len(value):,} {'row' if len(value) == 1 else 'rows'}"
    else:
        yield path, ", ".join(map(as_text, value[:LONGEST_CELL]))[:LONGEST_CELL]
