"""Files that are kept beside a draft."""

import json
from collections.abc import Collection
from typing import Any

from graph.kinds import check_name
from graph.problems import Refusal
from graph.shapes import Shape
from graph.values import quote
from runtime.tables import Table, TableError, read_list
from studio.fields import dump_json
from studio.flows.models import Attachment, Flow
from studio.storage import read_blob, save_blob

PREVIEW_ROWS = 5


def read_table(name: str, data: bytes, encoding: str | None = None) -> Table:
    try:
        return read_list(name, data, encoding=encoding)
    except TableError as error:
        raise Refusal(str(error)) from None


def attach(flow: Flow, input_name: str, file_name: str, data: bytes) -> Attachment:
    try:
        check_name(input_name)
    except ValueError as error:
        raise Refusal(f"{quote(input_name)} cannot name an input: {error}") from None
    table = read_table(file_name, data)
    details = {
        "name": file_name,
        "file": save_blob(flow.workspace_id, data),
        "value": save_blob(flow.workspace_id, dump_json(table.rows).encode()),
        "rows": len(table.rows),
        "columns": table.columns,
        "preview": table.rows[:PREVIEW_ROWS],
        "notes": table.notes,
    }
    return flow.attachments.update_or_create(input=input_name, defaults=details)[0]


def attached_inputs(flow: Flow, wanted: Collection[str]) -> tuple[dict[str, Any], dict[str, str]]:
    """The rows for those inputs that have a file, and the files' names."""
    found = [each for each in flow.attachments.all() if each.input in wanted]
    return {each.input: json.loads(read_blob(each.value)) for each in found}, {each.input: each.name for each in found}


def attached_shapes(flow: Flow) -> dict[str, Shape]:
    return {
        each.input: Shape("list", element=Shape.of_value(each.preview).element, length=each.rows)
        for each in flow.attachments.all()
    }
