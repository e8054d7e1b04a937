import json
from typing import Any

from django.db import migrations

import studio.fields
from graph.cells import infer_notation
from runtime.tables.notation import columns_of
from studio.storage.blobs import read_blob


def work_out_notations(apps: Any, schema_editor: Any) -> None:
    """Without this, 1.250 in a file with decimal commas that is already attached would be read as 1.25."""
    attachments = apps.get_model("flows", "Attachment").objects.using(schema_editor.connection.alias)
    for pk, rows, reading in list(attachments.values_list("pk", "value", "reading")):
        if reading.get("format") == "documents":
            continue
        try:
            columns = columns_of(json.loads(read_blob(rows))).values()
        except OSError:
            continue
        notation = infer_notation(columns, semicolons=reading.get("separator") == ";").notation.as_json()
        # In stored rows, a workbook's real numbers cannot be told from the texts beside them.
        if reading.get("format") == "workbook" and notation["decimal"] == "comma":
            notation["decimal"] = "unsure"
        attachments.filter(pk=pk).update(notation=notation)


class Migration(migrations.Migration):
    dependencies = (("flows", "0001_initial"),)

    operations = (
        migrations.AddField(
            model_name="attachment",
            name="notation",
            field=studio.fields.JsonText(default=dict, help_text="How its numbers and dates are written"),
        ),
        migrations.RunPython(work_out_notations, migrations.RunPython.noop),
    )
