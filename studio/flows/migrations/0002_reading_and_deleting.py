import json
from dataclasses import asdict
from typing import Any

from django.db import migrations, models

from runtime.tables import Reading
from studio.fields import JsonText
from studio.flows.attachments.rows import save_rows
from studio.storage import read_blob

COLUMNS: dict[str, "models.Field[Any, Any]"] = {
    "files": JsonText(default=list, help_text="Each file's name, and its name in the storage, where it is as it came"),
    "options": JsonText(default=dict, help_text="What the user chose about how to read it"),
    "cell_types": models.TextField(blank=True, help_text="For a workbook, its cells' types as JSON, in the storage"),
    "reading": JsonText(default=dict, help_text="How it was read"),
    "sheets": JsonText(default=list),
}


def index_rows(apps: Any, schema_editor: Any) -> None:
    attachments = apps.get_model("flows", "Attachment").objects
    for each in attachments.select_related("flow"):
        stored = save_rows(each.flow.workspace_id, json.loads(read_blob(each.value)))
        attachments.filter(pk=each.pk).update(files=[[each.name, each.file]], reading=asdict(Reading()), **stored)


class Migration(migrations.Migration):
    dependencies = [("flows", "0001_initial")]

    operations = [
        *(migrations.AddField("attachment", name, field) for name, field in COLUMNS.items()),
        migrations.AddField(
            "attachment",
            "offsets",
            models.TextField(default="", help_text="Where each row begins in that JSON, in the storage"),
            preserve_default=False,
        ),
        migrations.RunPython(index_rows),
        migrations.RemoveField("attachment", "file"),
        migrations.AddField("flow", "deleted_at", models.DateTimeField(blank=True, null=True)),
        migrations.AddField(
            "flowversion",
            "published_at",
            models.DateTimeField(blank=True, null=True, help_text="When it was last published"),
        ),
    ]
