"""Gives each stored list an index and its length, and notes what each run and attachment refers to."""

import json
import re
import struct
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import migrations
from django.utils import timezone

BLOB_NAME = re.compile(r"values/[0-9]+/[0-9a-f]{64}(?:_[0-9A-Za-z]{7})?")
RUN_COLUMNS = ("inputs", "edits", "steps", "output", "variables", "sources")


def index_list(name: str) -> int | None:
    """Gives the list's length, or None if the blob is no list or is missing."""
    try:
        with default_storage.open(name) as file:
            if file.read(1) != b"[":
                return None
            text = file.read().decode()
    except FileNotFoundError:
        return None
    offsets = list(accumulate(sizes_in(text), initial=1))
    default_storage.save(f"{name}.index", ContentFile(struct.pack(f"<{len(offsets)}Q", *offsets)))
    return len(offsets) - 1


def sizes_in(text: str) -> Iterator[int]:
    """Of each entry with the comma or the bracket after it. The text is compact JSON, in ASCII."""
    decode, start = json.JSONDecoder().raw_decode, 0
    while start < len(text) - 1:
        end = decode(text, start)[1] + 1
        yield end - start
        start = end


def slots_of(run: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield from (*run["inputs"].values(), *run["variables"].values(), run["edits"], run["output"])
    for step in run["steps"]:
        yield from (step.get("output") or {}, step.get("settings") or {})


def paged(rows: Any, *columns: str) -> Iterator[dict[str, Any]]:
    rest = ordered = rows.order_by("pk").values("pk", *columns)
    while page := list(rest[:100]):
        yield from page
        rest = ordered.filter(pk__gt=page[-1]["pk"])


def upgrade(apps: Any, schema_editor: Any) -> None:
    runs, attachments, blobs, references = (
        apps.get_model(label)._base_manager
        for label in ("runs.Run", "flows.Attachment", "storage.Blob", "storage.BlobReference")
    )
    length_of = lru_cache(maxsize=10_000)(index_list)

    def keep(model: str, row: dict[str, Any]) -> None:
        names = set(BLOB_NAME.findall(json.dumps(row, default=str)))
        blobs.bulk_create([blobs.model(name, timezone.now()) for name in names], ignore_conflicts=True)
        held = (references.model(blob_id=name, holder_model=model, holder_id=str(row["pk"])) for name in names)
        references.bulk_create(held, ignore_conflicts=True)

    for attachment in paged(attachments, "files", "value", "cell_types"):
        length_of(attachment["value"])
        keep("flows.attachment", attachment)
    for run in paged(runs, *RUN_COLUMNS):
        lists = [slot for slot in slots_of(run) if "blob" in slot and length_of(slot["blob"]) is not None]
        for slot in lists:
            slot["length"] = length_of(slot["blob"])
        if lists:
            runs.filter(pk=run["pk"]).update(**{column: run[column] for column in RUN_COLUMNS})
        keep("runs.run", run)


class Migration(migrations.Migration):
    dependencies = [
        ("operations", "0002_blobs_move_to_storage"),
        ("flows", "0005_rows_are_a_dataset"),
        ("runs", "0007_plain_names"),
    ]

    operations = [migrations.RunPython(upgrade, migrations.RunPython.noop)]
