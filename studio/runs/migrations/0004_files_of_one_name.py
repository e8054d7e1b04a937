from typing import Any

from django.db import migrations, models


def note_wanted_names(apps: Any, schema_editor: Any) -> None:
    apps.get_model("runs", "RunFile").objects.using(schema_editor.connection.alias).update(wanted=models.F("name"))


class Migration(migrations.Migration):
    dependencies = [("runs", "0003_tokens_estimated")]

    operations = [
        migrations.AddField(
            model_name="runfile",
            name="wanted",
            field=models.TextField(
                default="", help_text="The name that its step asked for, which a later file may have"
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="runfile",
            name="mark",
            field=models.TextField(
                default="earlier", help_text="What its name gains if so: see `runtime/output_files.py`"
            ),
            preserve_default=False,
        ),
        migrations.AddIndex("runfile", models.Index(fields=["run", "path"], name="files_by_path")),
        migrations.AddIndex("runfile", models.Index(fields=["run", "wanted", "path"], name="files_by_wanted_name")),
        migrations.RunPython(note_wanted_names, migrations.RunPython.noop),
    ]
