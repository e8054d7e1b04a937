from typing import Any

from django.db import migrations

from studio.fields import JsonText


def name_the_sources(apps: Any, schema_editor: Any) -> None:
    runs = apps.get_model("runs", "Run").objects
    for pk, sources in list(runs.values_list("pk", "sources")):
        if sources:
            runs.filter(pk=pk).update(sources={key: {"name": name, "cell_types": ""} for key, name in sources.items()})


class Migration(migrations.Migration):
    dependencies = [("runs", "0006_strips_and_search")]

    operations = [
        migrations.AlterField(
            "run", "sources", JsonText(default=dict, help_text="For each input that came from a file, a `Source`")
        ),
        migrations.RunPython(name_the_sources),
    ]
