"""An attachment's rows in the storage: one JSON list, and an index by which any row is read without the others."""

import json
import struct
from itertools import accumulate
from typing import Any

from django.core.files.storage import default_storage

from studio.fields import dump_json
from studio.flows.models import Attachment
from studio.storage.blobs import save_blob

_OFFSET = struct.Struct("<Q")


def save_rows(workspace_id: int, rows: list[Any]) -> dict[str, str]:
    """Gives the attachment's `value` and `offsets`."""
    written = [dump_json(row).encode() for row in rows]
    offsets = accumulate((len(row) + 1 for row in written), initial=1)
    return {
        "value": save_blob(workspace_id, b"[%b]" % b",".join(written)),
        "offsets": save_blob(workspace_id, b"".join(map(_OFFSET.pack, offsets))),
    }


def attached_rows(attachment: Attachment, start: int, count: int) -> list[Any]:
    end = min(start + count, attachment.rows)
    if start >= end:
        return []
    first, last = (_OFFSET.unpack(_read(attachment.offsets, at * _OFFSET.size, _OFFSET.size))[0] for at in (start, end))
    rows: list[Any] = json.loads(b"[%b]" % _read(attachment.value, first, last - first - 1))
    return rows


def attached_size(attachment: Attachment) -> int:
    """In bytes of JSON."""
    return default_storage.size(attachment.value)


def _read(name: str, start: int, length: int) -> bytes:
    with default_storage.open(name) as file:
        file.seek(start)
        return bytes(file.read(length))
