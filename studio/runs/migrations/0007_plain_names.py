from django.db import migrations, models

import studio.fields


class Migration(migrations.Migration):
    dependencies = [("runs", "0006_deaths")]

    operations = [
        migrations.RemoveConstraint("run", "one_run_per_firing"),
        migrations.RemoveConstraint("strip", "one_strip_per_path"),
        migrations.RemoveConstraint("splice", "one_splice_per_number"),
        migrations.RemoveConstraint("errandrow", "one_errand_per_attempt"),
        migrations.RenameModel("ErrandRow", "PendingCallRow"),
        migrations.RenameModel("Splice", "ValueDelta"),
        migrations.RenameModel("Strip", "StatusChunk"),
        migrations.RenameModel("Wake", "Signal"),
        migrations.RenameField("statuschunk", "letters", "codes"),
        migrations.RenameField("run", "firing", "trigger_event"),
        migrations.RenameField("run", "focus", "target"),
        migrations.RenameField("run", "wakes", "signals"),
        migrations.RenameIndex(
            model_name="pendingcallrow",
            new_name="runs_pendin_item_fe9da3_idx",
            old_name="runs_errand_item_64e23d_idx",
        ),
        migrations.RenameIndex(
            model_name="signal",
            new_name="runs_signal_run_id_30f3ef_idx",
            old_name="runs_wake_run_id_ad348d_idx",
        ),
        migrations.AlterField(
            model_name="run",
            name="signals",
            field=models.PositiveBigIntegerField(
                default=0, help_text="Grows with each signal, for the owner to notice"
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="sources",
            field=studio.fields.JsonText(
                default=dict, help_text="For each input that came from a file, an `InputFile`"
            ),
        ),
        migrations.AlterField(
            model_name="valuedelta",
            name="place",
            field=models.TextField(help_text="Names the value: see `deltas.py`"),
        ),
        migrations.AddConstraint(
            model_name="pendingcallrow",
            constraint=models.UniqueConstraint(
                fields=("run", "node", "path", "attempt"), name="one_pending_call_per_attempt"
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("trigger", "trigger_event"), name="one_run_per_trigger_event"),
        ),
        migrations.AddConstraint(
            model_name="statuschunk",
            constraint=models.UniqueConstraint(fields=("run", "loop", "path"), name="one_chunk_per_path"),
        ),
        migrations.AddConstraint(
            model_name="valuedelta",
            constraint=models.UniqueConstraint(fields=("run", "place", "number"), name="one_delta_per_number"),
        ),
    ]
