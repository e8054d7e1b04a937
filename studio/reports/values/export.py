"""Any list of a run as a sheet, and any text as a file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, Literal

from graph.column_choices import ColumnChoices
from graph.datasets import LISTS, Dataset
from graph.files import has_fields
from graph.plan import Plan
from graph.problems import Refusal
from graph.shapes import Shape, Shapes
from graph.values import describe, quote
from graph.wording import listed
from runtime.steps.output import Output
from runtime.tables.grid import MAX_COLUMNS
from studio.reports.items.correction_marks import STALE
from studio.reports.items.endings import DONE, Endings, endings_of
from studio.reports.items.export import WhichColumns, has_all_columns
from studio.reports.items.export_rows import Redaction
from studio.reports.items.formats import ExportFormat, write_rows
from studio.reports.items.heading import ENDING, Heading, Part
from studio.reports.items.layout import Layout
from studio.reports.items.sheet_cells import SheetCells
from studio.reports.items.tracing import Origin
from studio.reports.values.columns import Columns, Path
from studio.reports.values.keys import ColumnKeys
from studio.reports.values.new_entries import NewEntries, is_compared
from studio.reports.values.origins import origin_of, step_at
from studio.reports.values.places import Place, value_at
from studio.runs.models import Run
from studio.runs.outline import outline_of

ValueFormat = ExportFormat | Literal["md"]


def export_value(
    run: Run,
    place: Place,
    format: ValueFormat,
    note: Callable[[str], None] = lambda _: None,
    *,
    which: WhichColumns | None = None,
    choices: ColumnChoices | None = None,
    only_new: bool = False,
    redaction: Redaction | None = None,
) -> Iterator[bytes]:
    """Refuses at once, and not when the first piece is asked for. `choices` take the place of the flow's."""
    value = value_at(run, place)
    if only_new and not has_new_rows(run, place):
        raise Refusal(
            "Only a list of a Linked loop's rows, in a run that reuses results, can be narrowed to the new ones. "
            "Download the loop's items instead."
        )
    if format == "md":
        if not isinstance(value, str):
            raise Refusal(_wrong_kind(value, "text", str))
        return iter([value.encode(errors="backslashreplace")])
    if not isinstance(value, LISTS):
        raise Refusal(_wrong_kind(value, "list", LISTS))
    return _sheet(run, place, value, format, note, which, choices, only_new, redaction)


def has_new_rows(run: Run, place: Place) -> bool:
    """Whether the value is a list whose new rows can be downloaded alone."""
    value = value_at(run, place)
    return isinstance(value, LISTS) and is_compared(run, origin_of(run, outline_of(run), place, value))


def _wrong_kind(value: Any, noun: str, kind: type | tuple[type, ...]) -> str:
    fields = [name for name, field in value.items() if isinstance(field, kind)] if has_fields(value) else []
    hint = f" Give the path of one of its {noun}s: {listed(fields)}." if fields else ""
    if isinstance(value, str):
        hint = ' The format "md" gives it as it is.'
    return f"The value is {describe(value)}, and not a {noun}.{hint}"


def _sheet(
    run: Run,
    place: Place,
    rows: Sequence[Any],
    format: ExportFormat,
    note: Callable[[str], None],
    which: WhichColumns | None,
    choices: ColumnChoices | None,
    only_new: bool,
    redaction: Redaction | None,
) -> Iterator[bytes]:
    """Any row may bring a new column, so the list is read twice."""
    plan, columns = outline_of(run), Columns()
    origin = origin_of(run, plan, place, rows)
    row_shape, endings, all_done = _shape(run, plan, place, origin).element or Shape(), endings_of(run, origin), True
    index, shown = count(), redaction.item if redaction else lambda row: row
    for page in rows.pages() if isinstance(rows, Dataset) else [rows or [dict.fromkeys(row_shape.fields)]]:
        for path in columns.widen_for(map(shown, page)):
            what = quote(".".join(path)) if path else "A row"
            note(f"{what} has too many fields for a column each, so it is one column of JSON.")
        if endings and rows and all_done:
            all_done = all(endings.of(next(index), row) == DONE for row in page)
        yield b""
    paths, header = list(columns.paths()), columns.header()
    sheet = SheetCells(run, plan, None) if format == "xlsx" else None
    places, last = list(range(len(paths))), []
    if origin:
        keys = ColumnKeys(run, plan, origin)
        layout = Layout() if has_all_columns(format, which, choices) else keys.layout(choices)
        found = {keys.column(path, name): at for at, (path, name) in enumerate(zip(paths, header, strict=True))}
        part = Part(origin.step, list(found), layout)
        heading = Heading([part], all_done=all_done if endings else None, most=MAX_COLUMNS)
        for sentence in heading.notes():
            note(sentence)
        header, places = heading.names(), [found[column] for column in heading.parts[0].columns]
        last = [ENDING.index(key) for key in heading.ending]
    new = NewEntries(run, plan, origin) if origin and only_new else None
    yield from (b"" for _ in (new.read() if new else ()))
    whole = _cells(rows, shown, columns, paths, sheet)
    cells = _arranged(whole, places, last, None if all_done else endings, new, redaction)
    dates = [at for at, was in enumerate(places) if _inside(row_shape, paths[was]).is_date]
    yield from write_rows(header, cells, format, note, dates)


def _cells(
    rows: Sequence[Any], shown: Callable[[Any], Any], columns: Columns, paths: list[Path], sheet: SheetCells | None
) -> Iterator[tuple[Any, list[Any]]]:
    """Each row with its cell in every column."""
    typed = [(at, path[0]) for at, path in enumerate(paths) if sheet and len(path) == 1 and path[0] in sheet.types]
    for index, row in enumerate(rows):
        cells = columns.cells(shown(row), [])
        if sheet and typed:
            in_sheet = sheet.row_of(index, row)
            for at, column in typed:
                cells[at] = sheet.restored(cells[at], column, in_sheet)
        yield row, cells


def _arranged(
    rows: Iterable[tuple[Any, list[Any]]],
    places: list[int],
    last: list[int],
    endings: Endings | None,
    new: NewEntries | None,
    redaction: Redaction | None,
) -> Iterator[list[Any]]:
    """The cells in those places, and then the `last` parts of the row's ending."""
    for index, (row, cells) in enumerate(rows):
        ending = endings.of(index, row) if endings else DONE
        if new and (ending[0] not in ("succeeded", "partial", STALE) or new.is_unchanged(index, row)):
            continue
        if redaction:
            ending = ending[0], redaction.error(*ending)
        yield [cells[at] for at in places] + [ending[at] for at in last]


def _shape(run: Run, plan: Plan, place: Place, origin: Origin | None) -> Shape:
    """What the flow says of the value."""
    step, path = (origin.step, origin.path) if origin else (step_at(run, plan, place), place.path)
    if step is None or place.part != "output":
        return Shape()
    if step.is_a(Output):
        # The flow says nothing of an Output step's value, but may of an earlier step's that is the same.
        given = next(each["output"] for each in run.steps if each["node"] == step.id)
        step = plan.nodes[next(each["node"] for each in run.steps if each["output"] == given)]
    return _inside(Shapes(plan, {}).outputs[step], path)


def _inside(shape: Shape, path: Sequence[str | int]) -> Shape:
    for key in path:
        shape = (shape.element if shape.type == "list" else shape.fields.get(str(key))) or Shape()
    return shape
