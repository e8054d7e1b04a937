"""A job's rows that failed or were set aside, grouped by cause, under their numbers in the person's own sheet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any, Literal

from django.db.models import Count, QuerySet

from graph.cells.columns import bare_name
from graph.files import has_fields, is_file
from graph.plan import PlanNode
from graph.row_keys import value_digest
from graph.structural import ListSettings
from studio.forms.results import Results
from studio.forms.tracing import inputs_of_row
from studio.reports.items.rows import failed_rows
from studio.runs import slots
from studio.runs.causes import EARLIER, PARTLY, in_plain_words
from studio.runs.models import MOVING, Iteration, PassRow, Run, Status
from studio.runs.packing import SET_ASIDE
from studio.runs.paths import path_key, path_of
from studio.runs.reading import LoopReader
from studio.storage.values import open_dataset

ROWS_NAMED = 20
MOST_CAUSES = 100
Noun = Literal["row", "document", "item"]
_ROW_OF_LIST = re.compile(r"Row ([0-9,]+): ")
_WHY_SET_ASIDE = {
    "dropped": "Left out, for not meeting a condition that the form has.",
    "duplicate": "Left out, for repeating an earlier row.",
    "unmatched": "No match was found in the list that the form looks rows up in.",
    "blank": "The cell by which rows are grouped is empty.",
    "empty": "Left out, since the cell that the form takes apart is empty.",
}


@dataclass
class FailureGroup:
    message: str
    count: int = 0
    rows: list[str] = field(default_factory=list)
    noun: Noun = "item"


def failures_of(results: Results) -> list[FailureGroup]:
    """Commonest first. While the run is going, rows are named only where that takes no pass over the file."""
    run, groups = results.run, list[FailureGroup]()
    for node in results.plan.top.nodes:
        if node.id in run.loops:
            groups += _in_loop(results, node)
        elif found := _in_list_step(results, node):
            groups.append(found)
    return sorted(groups, key=lambda group: -group.count)


def set_aside_in(results: Results) -> Iterator[FailureGroup]:
    """For each list step outside the loops, the person's rows that it dropped or found no match for."""
    run = results.run
    for step in run.steps:
        _, _, count, reason = step.get("rows") or (0, 0, 0, "")
        if count and results.has_own_rows(node := results.plan.nodes[step["node"]]):
            group = FailureGroup(_WHY_SET_ASIDE[reason], count, noun="row")
            if (input := _read_as_it_is(results, node)) and SET_ASIDE in step:
                first = slots.stored_content(step[SET_ASIDE])[:ROWS_NAMED]
                numbered = [_numbered(run, input, each["row"] - 1) for each in first]
                group.noun, group.rows = numbered[0][0], [number for _, number in numbered]
                if all(documents := [_document_name(each["item"]) for each in first]):
                    group.noun, group.rows = "document", documents
            yield group


def _in_loop(results: Results, loop: PlanNode) -> Iterator[FailureGroup]:
    run, rows = results.run, RowNames(results, loop)
    failed = failed_rows(run, loop.id, ()).exclude(cause__endswith=EARLIER)
    counts: dict[str, dict[str, int]] = {}
    for cause, count in failed.values_list("cause").annotate(count=Count("*")).order_by("-count")[:MOST_CAUSES]:
        counts.setdefault(in_plain_words(cause), {})[cause] = count
    selected = {words: failed.filter(cause__in=causes) for words, causes in counts.items()}
    totals = {words: sum(causes.values()) for words, causes in counts.items()}
    if run.status == Status.PARTIAL:
        done = Iteration.objects.filter(run=run, loop=loop.id, status="succeeded")
        selected[PARTLY] = done.filter(effects__contains='"partial":true')
        totals[PARTLY] = selected[PARTLY].count()
    paths = {words: each.order_by("path").values_list("path", flat=True) for words, each in selected.items()}
    keys = {words: list(each[:ROWS_NAMED]) for words, each in paths.items()}
    rows.prepare(sorted(key for some in keys.values() for key in some))
    for words, count in totals.items():
        if count:
            noun, names = rows.names(keys[words])
            in_rows = rows_in(selected[words], count, rows.batch or 1, rows.length)
            yield FailureGroup(words, in_rows, names[:ROWS_NAMED], noun)


def rows_in(items: QuerySet[Iteration], count: int, batch: int, length: int) -> int:
    """Of `count` items of a loop that takes a list of that length in batches. The last batch may be short."""
    last, in_last = divmod(length, batch)
    is_short = in_last and items.filter(path=path_key((last,))).exists()
    return count * batch - (batch - in_last if is_short else 0)


def _in_list_step(results: Results, node: PlanNode) -> FailureGroup | None:
    """Such a step stops at its first bad row, and gives that row's place in its list."""
    step: dict[str, Any] = next((each for each in results.run.steps if each["node"] == node.id), {})
    place, input = _ROW_OF_LIST.match(step.get("error") or ""), _read_as_it_is(results, node)
    if not (place and input and node.is_a(ListSettings) and step.get("status") == "failed"):
        return None
    noun, number = _numbered(results.run, input, int(place[1].replace(",", "")) - 1)
    return FailureGroup(in_plain_words(step.get("cause") or ""), 1, [number], noun)


def _read_as_it_is(results: Results, node: PlanNode) -> str | None:
    """The person's file whose rows are the step's list, in their order."""
    path = items.path if (items := node.templates.get("items")) else None
    name = str(path[0]) if path and len(path) == 1 else ""
    is_rewritten = any(name in each.variables for each in results.plan.top.among(node.upstream))
    return name if name in results.own_files and not is_rewritten else None


def _numbered(run: Run, input: str, index: int) -> tuple[Noun, str]:
    """A file that is no sheet has no numbers of its own."""
    match run.sources[input].get("row_numbers"):
        case int(first):
            return "row", str(first + index)
        case str(blob):
            return "row", str(open_dataset(blob)[index])
    return "item", str(index + 1)


class RowNames:
    """Says which of the person's rows a loop's items are."""

    def __init__(self, results: Results, loop: PlanNode) -> None:
        self._results, self._run, self._loop = results, results.run, loop
        its_pass = PassRow.objects.filter(run=self._run, loop=loop.id).values_list("batch_size", "stop").first()
        self.batch, self.length = its_pass or (None, 0)
        self._direct = _read_as_it_is(results, loop)
        rows = results.rows_of(loop)
        self._input = self._direct or next(iter(inputs_of_row(rows)), None)
        self._rows: dict[str, list[Any]] = {}
        self._places: dict[str, list[int]] = {}
        self._columns: tuple[str, ...] = ()
        self._is_whole = False

    def prepare(self, keys: list[str]) -> None:
        """A list step keeps no note of where a row was, so it is known again by its cells, in one pass for all."""
        if not (self._input and keys):
            return
        items = LoopReader(self._run.pk, self._loop.id).items(keys)
        self._rows = {key: item[:ROWS_NAMED] if self.batch else [item] for key, item in items}
        rows = [row for some in self._rows.values() for row in some]
        if self._direct or self._run.status in MOVING or not rows or all(map(_document_name, rows)):
            return
        nodes, first = self._results.plan.nodes, slots.stored_content(self._run.inputs[self._input])[0]
        cut = (str(node.config.get("field", "")) for node in nodes.values() if node.is_a(ListSettings))
        changed = {bare_name(each) for name in (*cut, *nodes) for each in (name, name.partition(".")[0])}
        columns = tuple(first) if has_fields(first) else ()
        self._columns = tuple(column for column in columns if bare_name(column) not in changed)
        self._is_whole = self._columns == columns
        wanted = frozenset(_key_of(row, self._columns) for row in rows)
        self._places = _places_of(self._run, self._input, self._columns, wanted)

    def names(self, keys: list[str]) -> tuple[Noun, list[str]]:
        """Where the rows cannot be told, the items go by their own numbers."""
        indexes = [path_of(key)[-1] for key in keys]
        rows = [row for key in keys for row in self._rows.get(key, ())]
        if rows and all(documents := list(map(_document_name, rows))):
            return "document", list(dict.fromkeys(documents))
        if self._direct:
            size = self.batch or 1
            spans = (range(index * size, min((index + 1) * size, self.length)) for index in indexes)
            places = [place for span in spans for place in span[:ROWS_NAMED]]
        else:
            found = [self._places.get(_key_of(row, self._columns), []) for row in rows]
            is_told = all(len(each) == 1 or (each and self._is_whole) for each in found)
            places = sorted({place for each in found for place in each}) if is_told else []
        if not (places and self._input):
            return "item", [str(index + 1) for index in indexes]
        numbered = [_numbered(self._run, self._input, place) for place in islice(places, ROWS_NAMED)]
        return numbered[0][0], [number for _, number in numbered]


def _key_of(row: Any, columns: tuple[str, ...]) -> str:
    return value_digest([row.get(column) for column in columns] if has_fields(row) else row)


# The page of a run that waits asks again and again.
@lru_cache(maxsize=32)
def _places_of(run: Run, input: str, columns: tuple[str, ...], keys: frozenset[str]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {key: [] for key in keys}
    for index, row in enumerate(slots.stored_content(run.inputs[input])):
        if (found := places.get(_key_of(row, columns))) is not None and len(found) <= ROWS_NAMED:
            found.append(index)
    return places


def _document_name(row: Any) -> str:
    if not (isinstance(row, dict) and is_file(row.get("file"))):
        return ""
    file = row["file"]
    return f"{file['name']}, page {file['page']}" if "page" in file else str(file["name"])
