"""Any list of a run as a sheet, and any text as a file."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

from graph.datasets import LISTS, Dataset
from graph.plan import Plan
from graph.problems import Refusal
from graph.shapes import Shape, Shapes
from graph.values import describe, quote
from graph.wording import listed
from studio.execution.starting.run_requests import outline_of
from studio.reports.items.columns import has_fields
from studio.reports.items.formats import ExportFormat, write_rows
from studio.reports.items.sheet_cells import SheetCells
from studio.reports.values.columns import Columns, Path
from studio.reports.values.places import Place, value_at
from studio.runs.models import Run

ValueFormat = ExportFormat | Literal["md"]


def export_value(
    run: Run, place: Place, format: ValueFormat, note: Callable[[str], None] = lambda _: None
) -> Iterator[bytes]:
    """Refuses at once, and not when the first piece is asked for."""
    value = value_at(run, place)
    if format == "md":
        if not isinstance(value, str):
            raise Refusal(_wrong_kind(value, "text", str))
        return iter([value.encode(errors="backslashreplace")])
    if not isinstance(value, LISTS):
        raise Refusal(_wrong_kind(value, "list", LISTS))
    return _sheet(run, place, value, format, note)


def _wrong_kind(value: Any, noun: str, kind: type | tuple[type, ...]) -> str:
    fields = [name for name, field in value.items() if isinstance(field, kind)] if has_fields(value) else []
    hint = f" Give the path of one of its {noun}s: {listed(fields)}." if fields else ""
    if isinstance(value, str):
        hint = ' The format "md" gives it as it is.'
    return f"The value is {describe(value)}, and not a {noun}.{hint}"


def _sheet(
    run: Run, place: Place, rows: Sequence[Any], format: ExportFormat, note: Callable[[str], None]
) -> Iterator[bytes]:
    """Any row may bring a new column, so the list is read twice."""
    plan, columns = outline_of(run), Columns()
    row_shape = _shape(run, plan, place).element or Shape()
    for page in rows.pages() if isinstance(rows, Dataset) else [rows or [dict.fromkeys(row_shape.fields)]]:
        for path in columns.widen_for(page):
            what = quote(".".join(path)) if path else "A row"
            note(f"{what} has too many fields for a column each, so it is one column of JSON.")
        yield b""
    paths = list(columns.paths())
    sheet = SheetCells(run, plan, None) if format == "xlsx" else None
    dates = [at for at, path in enumerate(paths) if _inside(row_shape, path).is_date]
    yield from write_rows(columns.header(), _cells(rows, columns, paths, sheet), format, note, dates)


def _cells(rows: Sequence[Any], columns: Columns, paths: list[Path], sheet: SheetCells | None) -> Iterator[list[Any]]:
    typed = [(at, path[0]) for at, path in enumerate(paths) if sheet and len(path) == 1 and path[0] in sheet.types]
    for index, row in enumerate(rows):
        cells = columns.cells(row, [])
        if sheet and typed:
            in_sheet = sheet.row_of(index, row)
            for at, column in typed:
                cells[at] = sheet.restored(cells[at], column, in_sheet)
        yield cells


def _shape(run: Run, plan: Plan, place: Place) -> Shape:
    """What the flow says of the value. The run's output is that of the first step that gave the same."""
    step = place.step or next((each["node"] for each in run.steps if each["output"] == run.output), None)
    if step is None or place.part != "output":
        return Shape()
    return _inside(Shapes(plan, {}).outputs[plan.nodes[step]], place.path)


def _inside(shape: Shape, path: Sequence[str | int]) -> Shape:
    for key in path:
        shape = (shape.element if shape.type == "list" else shape.fields.get(str(key))) or Shape()
    return shape
