"""The columns of a download, once all its rows have been seen: which it has, in what order, by what names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from graph.column_choices import ERROR, STATUS
from graph.files import has_fields
from graph.plan import Plan, PlanNode
from graph.shapes import Shapes
from graph.text import column_names
from graph.values import quote
from graph.wording import listed
from studio.reports.items.columns import Column, LineColumn
from studio.reports.items.layout import Layout

EDITED, CORRECTED = "edited", "corrected"
ENDING = (STATUS, ERROR, EDITED, CORRECTED)


@dataclass(frozen=True)
class Part:
    """The columns of the loop, or those of the item of a loop around it, which follow that item's number."""

    loop: PlanNode
    columns: list[Column]
    layout: Layout


@dataclass(frozen=True)
class _Whole(Column):
    """Stands for all the columns of one value."""

    hidden: frozenset[str | None] = frozenset()

    def part_of(self, whole: Any) -> Any:
        return _without(whole, self.hidden)


@dataclass(frozen=True)
class _WholeLine(LineColumn):
    hidden: frozenset[str | None] = frozenset()

    def cell(self, line: Any) -> Any:
        return _without(line, self.hidden)


def _without(value: Any, fields: frozenset[str | None]) -> Any:
    return {key: cell for key, cell in value.items() if key not in fields} if fields and has_fields(value) else value


class Heading:
    def __init__(self, parts: list[Part], *, all_done: bool | None, by_hand: Sequence[str] = (), most: int) -> None:
        """`parts` have every column, outermost loop first. `most` is as many columns as a spreadsheet has.

        `all_done` is None for rows that no loop has made, which have no status. `by_hand` are the further columns
        that say what people have changed.
        """
        layout = parts[-1].layout
        self._hidden = [[each for each in part.columns if not part.layout.shows(each)] for part in parts]
        shown = [list(filter(part.layout.shows, part.columns)) for part in parts]
        # Without these, a row that failed would look like one with empty results.
        self.ending = [key for key in (STATUS, ERROR) if all_done is not None and (layout.shows(key) or not all_done)]
        self._are_back = all_done is False and not (layout.shows(STATUS) and layout.shows(ERROR))
        if not (self.ending or any(shown)):
            self.ending = [STATUS]
        if layout.shows(STATUS):
            self.ending += by_hand
        self._whole: list[str | None] = []
        narrowed = self._narrowed(shown, most - len(self.ending) - (len(parts) - 1))
        self.parts = [
            replace(part, columns=part.layout.ordered(columns)) for part, columns in zip(parts, narrowed, strict=True)
        ]

    def _narrowed(self, levels: list[list[Column]], most: int) -> list[list[Column]]:
        """While there are too many columns, the values with the most fields get one each."""
        if sum(map(len, levels)) <= most:
            return levels
        groups = {
            (depth, node): list(group)
            for depth, columns in enumerate(levels)
            for node, group in groupby(columns, lambda column: column.node)
        }
        spread = [name for name, group in groups.items() if len(group) > 1]
        for depth, node in sorted(spread, key=lambda name: (name[1] is None, -len(groups[name]))):
            if sum(map(len, groups.values())) <= most:
                break
            hidden = [each for each in self._hidden[depth] if each.node == node]
            in_lines = [column for column in groups[depth, node] if isinstance(column, LineColumn)]
            if len(in_lines) > most // 2:
                parts = frozenset(each.part for each in hidden if isinstance(each, LineColumn))
                in_lines = [_WholeLine(node, in_lines[0].field, hidden=parts)]
            groups[depth, node] = [_Whole(node, hidden=frozenset(each.field for each in hidden)), *in_lines]
            self._whole.append(node)
        narrowed: list[list[Column]] = [[] for _ in levels]
        for (depth, _), group in groups.items():
            narrowed[depth] += group
        return narrowed

    def notes(self) -> Iterator[str]:
        for node in self._whole:
            yield f"{quote(node or 'item')} has too many fields for a column each, so it is one column of JSON."
        levels = zip(self.parts, self._hidden, strict=True)
        if hidden := [part.layout.heading(each, part.loop) for part, columns in levels for each in columns]:
            yield f"Hidden, as in the table: {listed(hidden)}. --columns all gives every column."
        if self._are_back:
            yield "Some rows are not done, so the status and the error are given although they are hidden."

    def names(self) -> list[str]:
        """Of several that want a name, one that was renamed so has it, then the item's own, then the loop's others."""
        *outer, own = self.parts
        chosen = own.layout.choices.names
        keys = [*(each.key for each in own.columns), *self.ending]
        usual = [*(each.label(own.loop) for each in own.columns), *self.ending]
        wanted = {at: chosen[key] for at, key in enumerate(keys) if key in chosen}
        wanted |= {at: usual[at] for at, each in enumerate(own.columns) if each.node is None and at not in wanted}
        taken = set(wanted.values())
        # A bare number would make "text" look like another step, "text_2".
        wanted |= {
            at: f"{name} (result)" if name in taken else name for at, name in enumerate(usual) if at not in wanted
        }
        before: list[str] = []
        for part in reversed(outer):
            taken = {*wanted.values(), *before}
            labels = [part.layout.heading(column, part.loop) for column in part.columns]
            labels = [f"{name} ({part.loop.id})" if name in taken else name for name in labels]
            number = f"{part.loop.id} row" if part.loop.parent else "row"
            before = [f"{number} (number)" if number in taken or number in labels else number, *labels, *before]
        distinct = column_names([*wanted.values(), *before])
        return distinct[len(wanted) :] + [name for _, name in sorted(zip(wanted, distinct, strict=False))]

    def _placed(self) -> Iterator[tuple[int, PlanNode, Column]]:
        at = 0
        for part in self.parts:
            at += part is not self.parts[-1]
            yield from ((place, part.loop, column) for place, column in enumerate(part.columns, at))
            at += len(part.columns)

    def in_lines(self) -> dict[int, LineColumn]:
        """By their place in a row."""
        return {at: column for at, _, column in self._placed() if isinstance(column, LineColumn)}

    def date_places(self, plan: Plan) -> list[int]:
        """Where in a row the Date fields are, also those that have become the items of a later loop."""
        elements = Shapes(plan, {}).elements
        return [at for at, loop, column in self._placed() if column.shape(loop, elements[loop]).is_date]
