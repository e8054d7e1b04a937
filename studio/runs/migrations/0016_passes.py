"""Gives each pass of a loop one row, in place of the pages of its list. A long list becomes a blob."""

import hashlib
import json
import struct
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, groupby, repeat
from tempfile import SpooledTemporaryFile
from typing import Any

import django.db.models.deletion
from django.core.files.base import File
from django.core.files.storage import default_storage
from django.db import migrations, models
from django.utils import timezone

import studio.fields

WIDTH = 6
LARGEST_IN_ROW = 100_000
AT_ONCE = 200


def pages_of(pages: Any) -> Iterator[Any]:
    """One loop's pages in order, with no cursor open between them."""
    rest = ordered = pages.order_by("path")
    while some := list(rest[:AT_ONCE]):
        yield from some
        rest = ordered.filter(path__gt=some[-1].path)


def slot_of(items: Iterable[Any], workspace_id: int) -> dict[str, Any]:
    """A blob holds the list's compact JSON, and its index where each entry begins and then the JSON's size."""
    with ExitStack() as stack:
        text, index = (stack.enter_context(SpooledTemporaryFile(2**20)) for _ in range(2))
        length, size = 0, text.write(b"[")
        for item in items:
            size += text.write(b"," if length else b"")
            index.write(struct.pack("<Q", size))
            size += text.write(json.dumps(item, separators=(",", ":")).encode())
            length += 1
        size += text.write(b"]")
        index.write(struct.pack("<Q", size))
        text.seek(0)
        if size <= LARGEST_IN_ROW:
            return {"value": json.load(text)}
        name = f"values/{workspace_id}/{hashlib.file_digest(text, 'sha256').hexdigest()}"
        default_storage.save(name, File(text))
        default_storage.save(f"{name}.index", File(index))
    return {"blob": name, "size": size, "length": length}


def pass_of(pages: Iterator[Any], workspace_id: int) -> dict[str, Any] | None:
    head = next(pages)
    if int(head.path[-WIDTH:]):
        # The first page was written last, so this pass had not begun.
        return None
    first, count, items = 0, head.count, head.items
    if not count and (only := next(pages, None)):
        # A trial of one item stored nothing of those before it.
        first, count = int(only.path[-WIDTH:]), 1
        items = only.items and chain(repeat(None, first), only.items)
    columns = {"first": first, "count": count, "whole": head.whole, "rows": {}, "stop": 0}
    if items is not None:
        rows = slot_of(chain(items, chain.from_iterable(page.items for page in pages)), workspace_id)
        stop = rows["length"] if "blob" in rows else len(rows["value"])
        columns |= {"rows": rows, "stop": stop, "count": stop - first}
    return columns


def join_pages(apps: Any, schema_editor: Any) -> None:
    pages, passes, blobs, references = (
        apps.get_model(label)._base_manager
        for label in ("runs.SourcePage", "runs.PassRow", "storage.Blob", "storage.BlobReference")
    )
    for run_id, workspace_id, loop in list(pages.values_list("run", "run__workspace", "loop").distinct()):
        unsaved = []
        for path, its_pages in groupby(pages_of(pages.filter(run=run_id, loop=loop)), lambda page: page.path[:-WIDTH]):
            if not (columns := pass_of(its_pages, workspace_id)):
                continue
            unsaved.append(passes.model(run_id=run_id, loop=loop, path=path, **columns))
            if name := columns["rows"].get("blob"):
                blobs.get_or_create(name=name, defaults={"used_at": timezone.now()})
                references.get_or_create(blob_id=name, holder_model="runs.run", holder_id=str(run_id))
            if len(unsaved) == AT_ONCE:
                passes.bulk_create(unsaved)
                unsaved = []
        passes.bulk_create(unsaved)
    # PostgreSQL alters no table that has checks pending.
    schema_editor.connection.check_constraints([passes.model._meta.db_table, references.model._meta.db_table])


class Migration(migrations.Migration):

    dependencies = [
        ('storage', '0001_initial'),
        ('runs', '0015_no_pending_call_key'),
    ]

    operations = [
        migrations.CreateModel(
            name='PassRow',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('path', models.TextField()),
                ('loop', models.TextField()),
                ('first', models.PositiveIntegerField(help_text='The index of its first item. Only a trial of one item begins later')),
                ('count', models.PositiveIntegerField()),
                ('whole', models.PositiveBigIntegerField(help_text='Its length without a limit or trial')),
                ('rows', studio.fields.JsonText(help_text='The slot of its list. Empty in Count mode')),
                ('stop', models.PositiveBigIntegerField(help_text='Where in that list its last item ends')),
                ('batch_size', models.PositiveBigIntegerField(null=True)),
                ('progress', studio.fields.JsonText(default=dict, help_text='What its iterations add up to. Empty while they may be changing')),
                ('identities', studio.fields.JsonText(default=dict, help_text="The slot of its items' identities, if it is long and has stopped")),
                ('errors', studio.fields.JsonText(default=dict, help_text="The slot of an outermost loop's `loop_errors`, once it has ended")),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.run')),
            ],
        ),
        migrations.AddConstraint(
            model_name='passrow',
            constraint=models.UniqueConstraint(fields=('run', 'loop', 'path'), name='one_pass_per_path'),
        ),
        migrations.RunPython(join_pages, migrations.RunPython.noop),
        migrations.DeleteModel(
            name='SourcePage',
        ),
    ]
