import django.db.models.deletion
import studio.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("results", "0001_initial"),
        ("runs", "0009_idempotency_key"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="call",
            name="runs_call_key_0938e6_idx",
        ),
        migrations.AddField(
            model_name="call",
            name="chain",
            field=models.BigIntegerField(default=0, help_text="Its run's"),
        ),
        migrations.AddField(
            model_name="call",
            name="claim",
            field=studio.fields.JsonText(
                default=list, help_text="The digest of its step, and the identity of each of those items"
            ),
        ),
        migrations.AddField(
            model_name="call",
            name="idempotency_key",
            field=models.TextField(default="", help_text="Of an effect that may have happened"),
        ),
        migrations.AddField(
            model_name="call",
            name="item",
            field=models.TextField(default="", help_text="The digest of the items around it"),
        ),
        migrations.AddField(
            model_name="call",
            name="plain_item",
            field=models.TextField(default="", help_text="Of an effect, that digest as if no loop had a key"),
        ),
        migrations.AddField(
            model_name="call",
            name="result",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="calls",
                to="results.result",
            ),
        ),
        migrations.AddField(
            model_name="call",
            name="stamp",
            field=models.BigIntegerField(default=0, help_text="Its run's"),
        ),
        migrations.AddField(
            model_name="pendingcallrow",
            name="result",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="pending_calls",
                to="results.result",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="chain",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="run",
            name="from_editor",
            field=models.BooleanField(default=False, help_text="It is a trial or Run all, or a retry of one"),
        ),
        migrations.AddField(
            model_name="run",
            name="reuse",
            field=models.BooleanField(default=False, help_text="It takes the flow's results, whichever run made them"),
        ),
        migrations.AddField(
            model_name="run",
            name="since",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="run",
            name="stamp",
            field=models.BigIntegerField(
                default=0, help_text="This, `chain` and `since`: see `runtime/calls/reuse.py`"
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="within",
            field=studio.fields.JsonText(
                default=dict, help_text="Of a child, and its retries: the top `flow`, `items` and `in_list`"
            ),
        ),
        migrations.AddField(
            model_name="call",
            name="kept_for",
            field=models.BigIntegerField(help_text="Without a run: the stamp of the last one that may need it", null=True),
        ),
        migrations.AlterField(
            model_name="call",
            name="key",
            field=models.TextField(help_text="The digest of its request"),
        ),
        migrations.AlterField(
            model_name="call",
            name="record",
            field=studio.fields.JsonText(help_text="Its attempts. The output is here only if there is no result"),
        ),
        migrations.AlterField(
            model_name="call",
            name="run",
            field=models.ForeignKey(
                db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="runs.run"
            ),
        ),
        migrations.AlterField(
            model_name="pendingcallrow",
            name="key",
            field=models.TextField(default=""),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(fields=["key", "item", "chain", "stamp"], name="calls_by_key"),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(
                condition=models.Q(("plain_item__gt", "")),
                fields=["key", "plain_item", "chain", "stamp"],
                name="effects_by_key",
            ),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(fields=["result", "stamp"], name="calls_by_result"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["flow", "chain"], name="runs_by_chain"),
        ),
    ]
