import django.db.models.deletion
import studio.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("flows", "0005_rows_are_a_dataset"),
    ]

    operations = [
        migrations.CreateModel(
            name="Result",
            fields=[
                (
                    "id",
                    models.TextField(
                        help_text="Sorts the latest run first: see `runtime/calls/reuse.py`",
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("key", models.TextField(help_text="The digest of the request, and of the flow's id")),
                ("chain", models.BigIntegerField(help_text="That of the run that made it")),
                (
                    "is_pending",
                    models.BooleanField(help_text="Only its question or child run knows what has become of it"),
                ),
                ("prompt_tokens", models.PositiveBigIntegerField()),
                ("completion_tokens", models.PositiveBigIntegerField()),
                ("cost", models.FloatField(help_text="Empty if unknown", null=True)),
                ("tokens_estimated", models.BooleanField()),
                ("seconds", models.FloatField()),
                ("model", studio.fields.Label(blank=True)),
                ("connection", studio.fields.Label(blank=True)),
                (
                    "child",
                    models.TextField(
                        blank=True, help_text="The id of the run that gave it, which may have been erased since"
                    ),
                ),
                ("answered_by", studio.fields.Label(blank=True)),
                ("output", studio.fields.JsonText()),
                (
                    "flow",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="flows.flow",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["key", "id"], name="results_by_key")],
            },
        ),
    ]
