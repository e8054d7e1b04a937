"""Gives a list's columns the keys of a loop's table, so that one choice of columns fits both."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from graph.column_choices import ColumnChoices
from graph.datasets import LISTS
from graph.files import has_fields
from graph.plan import Plan, PlanNode
from graph.rows import RowLayout
from graph.text import shortened
from studio.reports.items.columns import Column
from studio.reports.items.endings import DONE, endings_of
from studio.reports.items.intermediate import REPLY, intermediate_in
from studio.reports.items.layout import Layout, read_choices, stored_choices
from studio.reports.items.table import LONGEST_CELL
from studio.reports.items.tracing import Origin
from studio.reports.values.columns import Path
from studio.reports.values.origins import origin_of
from studio.reports.values.places import Place
from studio.runs.fetched_pages import pages_in
from studio.runs.models import Run
from studio.runs.outline import outline_of
from studio.runs.paths import path_key
from studio.runs.reading import LoopReader


@dataclass(frozen=True)
class _ListColumn(Column):
    name: str = ""
    around: tuple[str, ...] = ()

    @property
    def holders(self) -> Sequence[str]:
        return self.around

    def label(self, loop: PlanNode) -> str:
        return self.name


class ColumnKeys:
    def __init__(self, run: Run, plan: Plan, origin: Origin) -> None:
        self._run, self._plan, self._origin = run, plan, origin
        # Several lists in one step's output share its choice, and are told apart by their paths.
        self.prefix = ".".join(["item", *map(str, origin.path)])
        self.outputs: dict[str, str] = {}
        """The keys of the fields in which a loop has put a step's output, or an item that is no object."""
        if (loop := origin.loop) and loop.body:
            steps, collect = loop.body.nodes, loop.config.get("collect", "position")
            if collect == "row" or (len(steps) > 1 and collect != "last"):
                self.outputs = {str(s.position) if collect == "position" else s.id: Column(s.id).key for s in steps}
            elif len(ends := [step for step in steps if step.back_ports]) == 1:
                self.prefix = Column(ends[0].id).key
            stored = LoopReader(run.pk, loop.id)
            if collect == "row" and not all(
                has_fields(item) for _, item in stored.items([path_key((index,)) for index in stored.indexes[:1]])
            ):
                self.outputs.setdefault(RowLayout.of(loop).element, Column().key)

    def column(self, path: Path, name: str) -> Column:
        """A loop's table has one column for all that is inside a field, so a deeper one here follows that."""
        start, rest = (self.outputs[path[0]], path[1:]) if path and path[0] in self.outputs else (self.prefix, path)
        key, *around = [".".join([start, *rest[:depth]]) for depth in range(len(rest), 0, -1)] or [start]
        column = Column.from_key(key)
        assert column
        return _ListColumn(column.node, column.field, name, tuple(around))

    def intermediate(self) -> set[Column]:
        origin = self._origin
        found = intermediate_in(self._run, self._plan, origin.loop) if origin.loop else set()
        pages = (page for loop in origin.others for page in pages_in(loop))
        found |= {self._plain((page.id, field)) for page in pages for field in REPLY if field}
        # The chunks of a page are what was asked for.
        return found - {self._plain(tuple(field.split("."))) for field in origin.cut}

    def _plain(self, path: Path) -> Column:
        column = self.column(path, "")
        return Column(column.node, column.field)

    def layout(self, choices: ColumnChoices | None) -> Layout:
        """By default with the flow's choices."""
        stored = choices or read_choices(
            stored_choices(self._run, self._plan, self._origin.step, self._origin.inherits)
        )
        return Layout(stored, self.intermediate())


def show_sheet(run: Run, place: Place, value: Any, offset: int, limit: int) -> dict[str, Any] | None:
    """What a table needs to arrange a page of the list as its download is arranged."""
    plan = outline_of(run)
    if not isinstance(value, LISTS) or not (origin := origin_of(run, plan, place, value)):
        return None
    keys, endings = ColumnKeys(run, plan, origin), endings_of(run, origin)
    rows = enumerate(value[offset : offset + limit] if endings and endings.has_any else (), offset)
    return {
        "step": origin.step.id,
        "prefix": keys.prefix,
        "outputs": keys.outputs,
        "intermediate": sorted(column.key for column in keys.intermediate()),
        "has_unchanged": bool(origin.loop and run.unchanged_rows.get(origin.loop.id)),
        "endings": endings
        and [
            {"index": index, "status": ending[0], "error": ending[1] and shortened(ending[1], LONGEST_CELL)}
            for index, row in rows
            if (ending := endings.of(index, row)) != DONE
        ],
    }
