from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from graph.cells.columns import bare_name
from graph.cells.notation import current_notation
from graph.datasets import compact_json
from graph.kinds import KindInfo, Local, setting
from graph.large_values import facts_about, lock_of
from graph.rows import as_row, columns_of, names_beside
from graph.structural import DEFAULT_LOOP_VAR
from graph.templates import TemplateError, compile_value
from graph.values import as_text, quote
from runtime.filling import as_list
from runtime.lists.keys import KeyIndex, key_faults
from runtime.lists.reading import RowExpression, row_error
from runtime.lists.step import ListStep, Shaping, ignore_case_setting, key_setting, numbered

# The column of a table whose entries are plain values.
MATCH = "match"
_WANTED = {"fail": 2, "first": 1, "all": None}


@dataclass(frozen=True)
class _Table:
    index: KeyIndex
    """Of each row's number and the row."""
    columns: Collection[str]


class LookUp(ListStep):
    info = KindInfo(
        name="lookup",
        title="Look up",
        description="Joins a second list: adds to each row the columns of its match.",
        group="Lists",
        icon="table-properties",
        color="blue",
        summary="table",
        words="lookup vlookup xlookup join merge match",
    )
    gives = "joined rows"
    reason = "unmatched"

    by: Any = key_setting("Match its column")
    table: Any = setting("Look in", fill="passed", widget="source")
    table_by: Any = key_setting("With the column", local=Local(DEFAULT_LOOP_VAR, of="table"))
    several: Literal["fail", "first", "all"] = setting(
        "If several match", "fail", labels={"fail": "Fail", "first": "Take the first", "all": "A row for each"}
    )
    ignore_case: bool = ignore_case_setting()

    def faults(self) -> Iterator[str]:
        names = '"by" (Match its column)', '"table_by" (With the column)'
        faults = [*key_faults(names[0], self.by), *key_faults(names[1], self.table_by)]
        yield from faults
        counts = len(_parts(self.by)), len(_parts(self.table_by))
        if not faults and counts[0] != counts[1]:
            yield f"{names[0]} and {names[1]} need the same number of columns, but have {counts[0]} and {counts[1]}."

    def example(self, rows: dict[str, Any]) -> Any:
        row, match = (each if isinstance(each, dict) else {} for each in (rows["items"], rows["table"]))
        return row | {name: match[column] for column, name in self._added(match, row).items()}

    def shape(self, work: Shaping) -> None:
        by, table = work.expression("by"), self._table(work)
        added = self._added(table.columns, columns_of(as_row(row, DEFAULT_LOOP_VAR) for _, row in numbered(work.rows)))
        work.joined = list(added.values())
        for number, row in numbered(work.rows):
            key = table.index.key(_parts(value := by.of(number, row)))
            matches = table.index.find(key, _WANTED[self.several]) if key else []
            if len(matches) > 1 and self.several == "fail":
                problem = (
                    f"{quote(as_text(value))} matches rows {matches[0][0]:,} and {matches[1][0]:,} of the table. "
                    'Set "several" (If several match) to take the first, or to give a row for each.'
                )
                raise row_error(number, problem, "a row has several matches")
            if not matches:
                work.set_aside(number, row)
            own = as_row(row, DEFAULT_LOOP_VAR)
            for _, match in matches or [(0, {})]:
                work.give(own | {name: match.get(column) for column, name in added.items()})

    def _added(self, columns: Collection[str], own: Collection[str]) -> dict[str, str]:
        """The table's columns, with their names in the output.

        A key that both lists call the same would only be there twice, unless nothing else shows that a row matched.
        """
        pairs = zip(map(_column_in, _parts(self.by)), map(_column_in, _parts(self.table_by)), strict=True)
        shared = {one for one, other in pairs if one == other} & set(map(bare_name, own))
        others = dict.fromkeys(column for column in columns if bare_name(column) not in shared)
        return names_beside(others or columns, own)

    def _table(self, work: Shaping) -> _Table:
        """Indexed once, also if every item of a loop looks something up in it."""
        rows = as_list(self.table, '"table" (Look in)')
        table_by = work.expression("table_by", rows)
        if not table_by.reads_only_the_row:
            return self._indexed(rows, table_by)
        facts, name = facts_about(rows), (_Table, compact_json(self.table_by), self.ignore_case, current_notation())
        with lock_of(rows):
            if name not in facts:
                facts[name] = self._indexed(rows, table_by)
        table: _Table = facts[name]
        return table

    def _indexed(self, rows: Sequence[Any], table_by: RowExpression) -> _Table:
        index = KeyIndex(ignore_case=self.ignore_case)
        for number, row in numbered(rows):
            if key := index.key(_parts(table_by.of(number, row))):
                index.add(key, (number, as_row(row, MATCH)))
        return _Table(index, columns_of(as_row(row, MATCH) for row in rows))


def _parts(key: Any) -> list[Any]:
    return key if isinstance(key, list) else [key]


def _column_in(expression: str) -> str | None:
    """Its bare name, if it is nothing but one column of the row."""
    try:
        match compile_value(expression).path:
            case (name, str() as column) if name == DEFAULT_LOOP_VAR:
                return bare_name(column)
    except TemplateError:
        pass
    return None
