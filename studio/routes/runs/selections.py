"""From a checked query to the items that it selects."""

from typing import Any

from graph.column_choices import ColumnChoices
from graph.plan import PlanNode
from graph.problems import Refusal
from graph.values import parse_json, quote
from studio.reports.items.columns import Column, LineColumn
from studio.reports.items.layout import read_choices
from studio.reports.items.lists import list_column
from studio.reports.items.selection import Alike, Between, Condition, Equals, Selection, Sort
from studio.reports.presenting import chosen_loop
from studio.reports.scoring.choice import scorer_for
from studio.reports.scoring.verdicts import Disagrees, Scorer, Scoring
from studio.routes.runs.queries import COLUMN_KEYS, DISAGREES
from studio.runs.models import Run
from studio.runs.outline import outline_of

NO_COLUMN = "none"
OWN_SORTS: dict[str, Sort] = {"index": "index", "status": "status", "duration": "duration"}


def selection_from(run: Run, query: dict[str, Any]) -> tuple[PlanNode, Selection]:
    """The loop and the selection that a checked `SelectionQuery` names."""
    loop = chosen_loop(outline_of(run), query.get("loop"), run)
    order = query.get("sort", "index")
    sort = order.removeprefix("-")
    unnest = list_column(run, loop, query["unnest"]) if query.get("unnest") else None
    only, conditions = query.get("only"), _conditions(run, loop, query.get("where", "{}"), unnest)
    tests = [each for each in conditions if isinstance(each, Disagrees)]
    if only == DISAGREES:
        only, tests = None, [*tests, Disagrees(scorer_for(run, loop))]
    return loop, Selection(
        loop.id,
        query.get("parent", ()),
        query.get("status"),
        query.get("cause"),
        only,
        query.get("search", ""),
        tuple(each for each in conditions if not isinstance(each, Disagrees)),
        OWN_SORTS.get(sort) or _in_line(unnest, sort) or column_of(loop, sort),
        descending=sort != order,
        unnest=unnest,
        tests=tuple(tests),
    )


def choices_from(text: str) -> ColumnChoices:
    try:
        return read_choices(parse_json(text))
    except ValueError as error:
        raise Refusal(f'"choices" cannot be read. {error}') from None


def _in_line(unnest: Column | None, key: str) -> LineColumn | None:
    if unnest is None or not f"{key}.".startswith(f"{unnest.key}."):
        return None
    return LineColumn(unnest.node, unnest.field, None if key == unnest.key else key.removeprefix(f"{unnest.key}."))


def column_of(loop: PlanNode, key: str) -> Column:
    column = Column.from_key(key)
    if column is None:
        raise Refusal(f"{quote(key)} names no column. Write {COLUMN_KEYS}.")
    assert loop.body
    if column.node is not None and column.node not in loop.body.positions:
        raise Refusal(f"The loop {quote(loop.id)} has no step {quote(column.node)}.")
    return column


def expected_column(loop: PlanNode, key: str | None) -> Column | None:
    column = None if key in (None, NO_COLUMN) else column_of(loop, str(key))
    if column and column.node is not None:
        raise Refusal('"expected" must be one of the item\'s own columns: item, or item.FIELD.')
    return column


def _conditions(run: Run, loop: PlanNode, text: str, unnest: Column | None) -> list[Condition | Disagrees]:
    try:
        where = parse_json(text)
    except ValueError as error:
        raise Refusal(f'"where" cannot be read. {error}') from None
    if not isinstance(where, dict):
        raise Refusal('Write "where" as a JSON object, such as {"item.country": "Peru"}.')
    for key in where:
        if (column := _in_line(unnest, key)) and column.part is not None:
            raise Refusal(f'"where" chooses whole items, and {quote(key)} is a column of their lines.')
    return [_condition(run, loop, column_of(loop, key), wanted) for key, wanted in where.items()]


def _condition(run: Run, loop: PlanNode, column: Column, wanted: Any) -> Condition | Disagrees:
    match wanted:
        case str():
            return Equals(column, wanted)
        case {"like": str(text)}:
            return Alike(column, text)
        case {"answered": str(answered), "expected": str(expected), "labels": str() | None as labels}:
            scorer = Scorer.of(run, loop, Scoring(column, expected_column(loop, labels)))
            return Disagrees(scorer, (expected, answered))
        case [int() | float() | None as low, int() | float() | None as high]:
            return Between(column, low, high)
    raise Refusal(f'In "where", give {quote(column.key)} a text, {{"like": text}}, or two numbers such as [0, 10].')
