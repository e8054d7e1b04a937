from typing import Any

import django.db.models.deletion
from django.db import migrations, models

from runtime.records import IterationRecord
from studio.runs.packing import unpack_step
from studio.runs.searching import results_text


def index_stored_runs(apps: Any, editor: Any) -> None:
    pages, iterations, strips = (apps.get_model("runs", name).objects for name in ("SourcePage", "Iteration", "Strip"))
    letters: dict[tuple[Any, str, str], bytearray] = {}

    def mark(run: Any, loop: str, key: str, status: str) -> None:
        strip, place = letters.setdefault((run, loop, key[:-3] + "000"), bytearray()), int(key[-3:])
        strip += b" " * (place + 1 - len(strip))
        strip[place] = ord(status[0])

    for run, loop, key, count in pages.values_list("run", "loop", "path", "count").iterator():
        for index in range(int(key[-6:]), int(key[-6:]) + count):
            mark(run, loop, f"{key[:-6]}{index:06}", "queued")
    for row in iterations.iterator(200):
        mark(row.run_id, row.loop, row.path, row.status)
        steps = [unpack_step(step) for step in row.record["steps"]]
        search = results_text(IterationRecord(row.loop, (), row.status, steps=steps, cause=row.cause))
        iterations.filter(pk=row.pk).update(search=search)
    for (run, loop, key), strip in letters.items():
        strips.create(run_id=run, loop=loop, path=key, seq=0, letters=strip.decode())


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0005_cleared_at"),
    ]

    operations = [
        migrations.CreateModel(
            name="Strip",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.TextField()),
                ("loop", models.TextField()),
                ("seq", models.PositiveBigIntegerField(help_text="The run's when one of these items last changed")),
                ("letters", models.TextField()),
            ],
        ),
        migrations.RemoveIndex(
            model_name="iteration",
            name="runs_iterat_run_id_3b6c32_idx",
        ),
        migrations.AddField(
            model_name="iteration",
            name="search",
            field=models.TextField(default="", help_text="The start of its results, as `searching.py` writes them"),
        ),
        migrations.AddIndex(
            model_name="iteration",
            index=models.Index(fields=["run", "status", "loop", "cause", "path"], name="runs_iterat_run_id_34f945_idx"),
        ),
        migrations.AddField(
            model_name="strip",
            name="run",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="runs.run"
            ),
        ),
        migrations.AddConstraint(
            model_name="strip",
            constraint=models.UniqueConstraint(fields=("run", "loop", "path"), name="one_strip_per_path"),
        ),
        migrations.RunPython(index_stored_runs, migrations.RunPython.noop),
    ]
