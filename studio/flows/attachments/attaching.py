"""Attaching files, and reading what is attached."""

from collections.abc import Collection, Mapping
from dataclasses import asdict
from typing import Any, NotRequired, TypedDict

from django.db import transaction
from django.forms import model_to_dict
from django.utils import timezone

from graph.fields import GivenFile
from graph.files import is_file
from graph.kinds import check_name
from graph.possible import ANYTHING
from graph.problems import Refusal
from graph.shapes import Shape
from graph.text import shortened
from graph.values import quote
from runtime.tables import Reading, StoredTable, read_files
from runtime.tables.documents import left_out_from_now
from runtime.tables.table import DOCUMENT_FORMATS, with_top
from studio.fields import dump_json, storable
from studio.flows.attachments.uploads import Upload, store_files
from studio.flows.models import Attachment, Flow
from studio.storage.blobs import save_blob
from studio.storage.values import save_dataset

PREVIEW_ROWS = 20
# The preview travels with the flow, so neither long documents nor wide sheets may make it large.
PREVIEW_TEXT = 500
PREVIEW_BYTES = 50_000


class InputFile(TypedDict):
    """What a run keeps of the file that an input came from."""

    name: str
    cell_types: str
    """For a workbook, the name in the storage of its cells' types. Otherwise empty."""
    notation: dict[str, Any]
    reading: NotRequired[dict[str, Any]]
    """Of documents: the options that hold for those that replace them in a retry."""
    row_numbers: NotRequired[int | str]
    """Of a form's sheet: the number of its first row, or if it has gaps the blob of all its rows' numbers."""
    headings: NotRequired[dict[str, str | None]]
    """Of a form's file: its own heading for each column that was renamed, or None for a second copy of one."""


def input_file(name: str, cell_types: str, notation: dict[str, Any], chosen: Reading, top_folder: str) -> InputFile:
    format = chosen.format if chosen.format in DOCUMENT_FORMATS else None
    file = InputFile(name=name, cell_types=cell_types, notation=notation)
    if format or chosen.leave_out:
        file["reading"] = {"format": format, "leave_out": with_top(chosen.leave_out or (), top_folder)}
    return file


def save_cell_types(workspace_id: int, table: StoredTable) -> str:
    return save_blob(workspace_id, dump_json(table.cell_types).encode()) if table.cell_types else ""


def summary_of(name: str, table: StoredTable) -> dict[str, Any]:
    preview, size = [], 0
    for row in map(_previewed, table.rows[:PREVIEW_ROWS]):
        preview.append(row)
        if (size := size + len(dump_json(row))) > PREVIEW_BYTES:
            break
    return {
        "name": name,
        "rows": len(table.rows),
        "columns": table.columns,
        "preview": preview,
        "notes": table.notes,
        "reading": asdict(table.reading),
        "notation": table.notation.as_json(),
        "sheets": table.sheets,
    }


def _previewed(value: Any) -> Any:
    match value:
        case str():
            return shortened(value, PREVIEW_TEXT)
        case dict():
            return {key: _previewed(entry) for key, entry in value.items()}
        case list():
            return [_previewed(entry) for entry in value[:PREVIEW_ROWS]]
    return value


def read_for(flow: Flow, input_name: str, upload: Upload, options: dict[str, Any]) -> Attachment:
    """The files are in the storage then, but the attachment is not yet saved."""
    _check_input_name(input_name)
    with upload.unpacked() as files:
        table = read_files(files, Reading(**options))
        stored = store_files(flow.workspace_id, files)
    earlier = flow.attachments.filter(input=storable(input_name)).values_list("left_out", flat=True).first()
    details = {
        **summary_of(upload.name, table),
        "files": stored,
        "options": options,
        "left_out": left_out_from_now(files, options.get("leave_out", ()), earlier or ()) if table.documents else [],
        "value": save_dataset(flow.workspace_id, table.rows).name,
        "cell_types": save_cell_types(flow.workspace_id, table),
    }
    return Attachment(flow=flow, input=input_name, **details)


@transaction.atomic
def attach(flow: Flow, input_name: str, file: Attachment | None, revision: int | None = None) -> None:
    """Gives the input that file, or none, as a new revision of the draft."""
    flow.lock()
    flow.check_revision(revision)
    if _replace(flow, input_name, file):
        flow.raise_revision()


def keep_detached(file: Attachment) -> None:
    """For a save of the draft to attach by its key."""
    file.detached_at = timezone.now()
    file.save()


def set_attachments(flow: Flow, keys: Mapping[str, str], source: Flow | None = None) -> None:
    """Gives the inputs the files that this flow, or `source`, keeps under those keys. The caller holds the lock."""
    kept = Attachment.with_detached().filter(flow=source or flow).defer("preview")
    had = {each.input: each.key for each in kept.filter(flow=flow, detached_at=None)}
    changed = {name: key for name, key in keys.items() if had.get(name) != key}
    ids = {each.key: each.pk for each in kept.order_by("pk")} if changed else {}
    files = Attachment.with_detached().in_bulk([ids[key] for key in changed.values() if key in ids])
    for name, key in changed.items():
        if (file := files.get(ids.get(key))) is None:
            raise Refusal(f"The file of the input {quote(name)} is no longer kept. Attach it again, or remove it.")
        _replace(flow, name, file)
    for name in had.keys() - keys.keys():
        _replace(flow, name, None)


def _replace(flow: Flow, input_name: str, file: Attachment | None) -> bool:
    """False if the input had no file and gets none."""
    had = flow.attachments.filter(input=storable(input_name)).update(detached_at=timezone.now())
    if file:
        _check_input_name(input_name)
        details = model_to_dict(file, exclude=["id", "flow", "input", "detached_at"])
        flow.attachments.create(input=input_name, **details)
    return bool(had or file)


def _check_input_name(name: str) -> None:
    try:
        check_name(name)
    except ValueError as error:
        raise Refusal(f"{quote(name)} cannot name an input: {error}") from None


def attached_inputs(flow: Flow, wanted: Collection[str]) -> tuple[dict[str, Any], dict[str, InputFile]]:
    """The rows for those inputs that have a file, and where they came from."""
    found = [each for each in flow.attachments.all() if each.input in wanted]
    return {each.input: each.dataset for each in found}, {each.input: _source_of(each) for each in found}


def _source_of(file: Attachment) -> InputFile:
    chosen = Reading(file.options.get("format"), leave_out=file.left_out)
    return input_file(file.name, file.cell_types, file.notation, chosen, top_folder="")


def attached_shapes(flow: Flow) -> dict[str, Shape]:
    return {
        each.input: Shape("list", element=Shape.of_value(each.preview).element, length=each.rows)
        for each in flow.attachments.all()
    }


def attached_columns(flow: Flow) -> dict[str, GivenFile]:
    """Each table as one row with all its columns, which are known without reading it. A run checks the real rows."""
    return {
        each.input: GivenFile(each.name, [_any_row(each)])
        for each in flow.attachments.all()
        if each.columns and all(isinstance(row, dict) for row in each.preview)
    }


def _any_row(file: Attachment) -> dict[str, Any]:
    """A column of files keeps one, by which a document's item is known."""
    first = file.preview[0] if file.preview else {}
    return {column: first[column] if is_file(first.get(column)) else ANYTHING for column in file.columns}
