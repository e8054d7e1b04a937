from typing import Any

from django.db import migrations


def upgrade_calls(apps: Any, schema_editor: Any) -> None:
    # Every command loads the migrations, and few homes need the engine for this one.
    if apps.get_model("runs", "Run")._base_manager.exists():
        from studio.runs.upgrade import runs

        runs.upgrade_calls(apps, schema_editor)


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0013_tally"),
        ("asks", "0004_stored_questions"),
        ("connections", "0001_initial"),
        ("flows", "0005_rows_are_a_dataset"),
        ("secrets", "0001_initial"),
    ]

    operations = [migrations.RunPython(upgrade_calls, migrations.RunPython.noop)]
