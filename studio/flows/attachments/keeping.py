"""Attaching files, and reading what is attached."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict
from pathlib import PurePath
from typing import Any, TypedDict

from django.forms import model_to_dict

from graph.fields import GivenFile
from graph.kinds import check_name
from graph.possible import ANYTHING
from graph.problems import Refusal
from graph.shapes import Shape
from graph.text import shortened
from graph.values import quote
from runtime.tables import File, Reading, Table, read_files
from studio.fields import dump_json
from studio.flows.attachments.models import Attachment
from studio.flows.attachments.rows import save_rows
from studio.flows.models import Flow
from studio.storage import read_blob, save_blob

PREVIEW_ROWS = 20
# The preview travels with the flow, so neither long documents nor wide sheets may make it large.
PREVIEW_TEXT = 500
PREVIEW_BYTES = 50_000


class Source(TypedDict):
    """What a run keeps of the file that an input came from."""

    name: str
    cell_types: str
    """For a workbook, the name in the storage of its cells' types. Otherwise empty."""
    notation: dict[str, Any]


def save_cell_types(workspace_id: int, table: Table) -> str:
    return save_blob(workspace_id, dump_json(table.cell_types).encode()) if table.cell_types else ""


def name_of_files(files: Sequence[File]) -> str:
    return PurePath(files[0].name).name if len(files) == 1 else f"{len(files):,} documents"


def summary_of(files: Sequence[File], table: Table) -> dict[str, Any]:
    preview, size = [], 0
    for row in map(_previewed, table.rows[:PREVIEW_ROWS]):
        preview.append(row)
        if (size := size + len(dump_json(row))) > PREVIEW_BYTES:
            break
    return {
        "name": name_of_files(files),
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


def attach(flow: Flow, input_name: str, files: Sequence[File], options: dict[str, Any]) -> Attachment:
    _check_input_name(input_name)
    table = read_files(files, Reading(**options))
    details = {
        **summary_of(files, table),
        "files": [[file.name, save_blob(flow.workspace_id, file.data)] for file in files],
        "options": options,
        **save_rows(flow.workspace_id, table.rows),
        "cell_types": save_cell_types(flow.workspace_id, table),
    }
    return flow.attachments.update_or_create(input=input_name, defaults=details)[0]


def attach_also_to(attachment: Attachment, input_name: str) -> Attachment:
    _check_input_name(input_name)
    details = model_to_dict(attachment, exclude=["id", "flow", "input"])
    return attachment.flow.attachments.update_or_create(input=input_name, defaults=details)[0]


def _check_input_name(name: str) -> None:
    try:
        check_name(name)
    except ValueError as error:
        raise Refusal(f"{quote(name)} cannot name an input: {error}") from None


def kept_files(attachment: Attachment) -> list[File]:
    return [File(name, read_blob(stored_as)) for name, stored_as in attachment.files]


def attached_inputs(flow: Flow, wanted: Collection[str]) -> tuple[dict[str, Any], dict[str, Source]]:
    """The rows for those inputs that have a file, and where they came from."""
    found = [each for each in flow.attachments.all() if each.input in wanted]
    sources = {each.input: Source(name=each.name, cell_types=each.cell_types, notation=each.notation) for each in found}
    return {each.input: json.loads(read_blob(each.value)) for each in found}, sources


def attached_shapes(flow: Flow) -> dict[str, Shape]:
    return {
        each.input: Shape("list", element=Shape.of_value(each.preview).element, length=each.rows)
        for each in flow.attachments.all()
    }


def attached_columns(flow: Flow) -> dict[str, GivenFile]:
    """Each table as one row with all its columns, which are known without reading it. A run checks the real rows."""
    return {
        each.input: GivenFile(each.name, [dict.fromkeys(each.columns, ANYTHING)])
        for each in flow.attachments.all()
        if each.columns and all(isinstance(row, dict) for row in each.preview)
    }
