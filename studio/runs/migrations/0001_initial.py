import django.db.models.deletion
import studio.fields
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('asks', '0001_initial'),
        ('flows', '0001_initial'),
        ('triggers', '0001_initial'),
        ('workspaces', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('number', models.PositiveIntegerField()),
                ('firing', models.TextField(blank=True, help_text="The trigger's kind, and the time or key that it fires once for")),
                ('parent_node', models.TextField(blank=True)),
                ('parent_path', models.TextField(blank=True)),
                ('ancestry', models.TextField(blank=True, db_index=True, help_text='The ids of its parents in hex, outermost first')),
                ('inputs', studio.fields.JsonText(default=dict, help_text='As given, without the defaults')),
                ('sources', studio.fields.JsonText(default=dict, help_text='For each input that came from a file, a `Source`')),
                ('trial', models.PositiveIntegerField(blank=True, null=True)),
                ('focus', studio.fields.JsonText(default=dict, help_text='In a trial of one step, its `node` and the path of its `item`')),
                ('reuses_from', models.PositiveIntegerField(blank=True, help_text="It reuses the flow's runs from this number up to its own", null=True)),
                ('fresh', studio.fields.JsonText(default=list)),
                ('batch', studio.fields.JsonText(default=dict, help_text='If it runs the whole flow for each row, how: see `graph/batches.py`')),
                ('edits', studio.fields.JsonText(default=dict, help_text='A slot of the edited items that replace some in the inputs')),
                ('max_tokens', models.PositiveBigIntegerField(blank=True, null=True)),
                ('max_cost', models.FloatField(blank=True, null=True)),
                ('status', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('waiting', 'Waiting'), ('paused', 'Paused'), ('succeeded', 'Succeeded'), ('partial', 'Partial'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], default='queued', max_length=16)),
                ('seq', models.PositiveBigIntegerField(default=0, help_text='Grows with every change that a viewer should see')),
                ('cleared_at', models.PositiveBigIntegerField(default=0, help_text='Its `seq` when a loop last dropped rows to try again')),
                ('error', studio.fields.Label(blank=True)),
                ('reason', studio.fields.Label(blank=True)),
                ('loops', studio.fields.JsonText(default=dict, help_text="Each loop's counts")),
                ('node_counts', studio.fields.JsonText(default=dict, help_text='For each node, how many of its stored steps have each status')),
                ('in_flight', studio.fields.JsonText(default=dict, help_text='What the items that are running have done so far')),
                ('prompt_tokens', models.PositiveBigIntegerField(default=0)),
                ('completion_tokens', models.PositiveBigIntegerField(default=0)),
                ('cost', models.FloatField(blank=True, default=0.0, help_text='Empty if unknown', null=True)),
                ('steps', studio.fields.JsonText(default=list)),
                ('output', studio.fields.JsonText(default=dict)),
                ('variables', studio.fields.JsonText(default=dict)),
                ('supervised', models.BooleanField(help_text='The studio advances it, and takes it up again after a crash')),
                ('request', models.CharField(blank=True, help_text='pause or cancel, until the owner has done it', max_length=8)),
                ('wakes', models.PositiveBigIntegerField(default=0, help_text='Grows with each wake, for the owner to notice')),
                ('watchers', studio.fields.JsonText(default=dict, help_text='Who has it on screen, for the owner to notice')),
                ('lease_owner', models.TextField(blank=True)),
                ('lease_token', models.PositiveBigIntegerField(default=0)),
                ('lease_until', models.DateTimeField(blank=True, null=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('started_at', models.DateTimeField(blank=True, null=True)),
                ('finished_at', models.DateTimeField(blank=True, null=True)),
                ('flow', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='flows.flow')),
                ('parent', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='children', to='runs.run')),
                ('retry_of', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='retries', to='runs.run')),
                ('started_by', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('trigger', models.ForeignKey(blank=True, db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='runs', to='triggers.trigger')),
                ('version', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='flows.flowversion')),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='workspaces.workspace')),
            ],
            options={
                'ordering': ['-created_at'],
            },
        ),
        migrations.CreateModel(
            name='Iteration',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('path', models.TextField()),
                ('loop', models.TextField()),
                ('status', models.CharField(max_length=16)),
                ('seq', models.PositiveBigIntegerField(help_text="The run's when this last changed")),
                ('identity', models.TextField()),
                ('error', studio.fields.Label()),
                ('cause', studio.fields.Label()),
                ('duration', models.FloatField(null=True)),
                ('prompt_tokens', models.PositiveBigIntegerField()),
                ('completion_tokens', models.PositiveBigIntegerField()),
                ('cost', models.FloatField(null=True)),
                ('search', models.TextField(default='', help_text='The start of its results, as `searching.py` writes them')),
                ('effects', studio.fields.JsonText(help_text='What the rest of the run depends on, so that resuming need not read its steps')),
                ('record', studio.fields.JsonText(help_text='Its steps, as `packing.py` writes them')),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.run')),
            ],
        ),
        migrations.CreateModel(
            name='ItemEdit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('path', models.TextField()),
                ('loop', models.TextField()),
                ('identity', models.TextField(help_text='That of the item as it was')),
                ('item', studio.fields.JsonText()),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.run')),
            ],
        ),
        migrations.CreateModel(
            name='ErrandRow',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('path', models.TextField()),
                ('node', models.TextField()),
                ('attempt', models.BigIntegerField(help_text='Negative once its loop has set it aside for another attempt')),
                ('waits', models.BooleanField()),
                ('key', models.TextField()),
                ('item', models.TextField()),
                ('reused', models.BooleanField(default=False)),
                ('gathered_by', studio.fields.JsonText(default=list, help_text='Checkpoints')),
                ('ask', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='asks.ask')),
                ('child', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.run')),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.run')),
            ],
        ),
        migrations.CreateModel(
            name='Call',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('path', models.TextField()),
                ('node', models.TextField()),
                ('key', models.TextField()),
                ('status', models.CharField(max_length=16)),
                ('record', studio.fields.JsonText()),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.run')),
            ],
        ),
        migrations.CreateModel(
            name='RunFile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('path', models.TextField()),
                ('name', models.TextField()),
                ('stored_as', models.TextField()),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.run')),
            ],
        ),
        migrations.CreateModel(
            name='SourcePage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('path', models.TextField()),
                ('loop', models.TextField()),
                ('count', models.PositiveIntegerField()),
                ('whole', models.PositiveBigIntegerField(help_text="On a pass's first page, its length without a limit or trial")),
                ('items', studio.fields.JsonText(help_text='null in Count mode')),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.run')),
            ],
        ),
        migrations.CreateModel(
            name='Splice',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('place', models.TextField(help_text='Names the value: see `splicing.py`')),
                ('number', models.PositiveBigIntegerField()),
                ('head', models.PositiveIntegerField(help_text='How much of the start is kept from the one before at this place')),
                ('tail', models.PositiveIntegerField(help_text='How much of the end is. If both are 0, the part is the whole value')),
                ('part', studio.fields.JsonText(help_text='The characters, entries or fields between the two')),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.run')),
            ],
        ),
        migrations.CreateModel(
            name='Strip',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('path', models.TextField()),
                ('loop', models.TextField()),
                ('seq', models.PositiveBigIntegerField(help_text="The run's when one of these items last changed")),
                ('letters', models.TextField()),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.run')),
            ],
        ),
        migrations.CreateModel(
            name='Wake',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('path', models.TextField()),
                ('node', models.TextField()),
                ('restarts', models.BooleanField(help_text='Its child can move again')),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.run')),
            ],
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(fields=['status', 'trigger'], name='runs_run_status_d78105_idx'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(fields=['created_at'], name='runs_run_created_4feab1_idx'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(fields=['workspace', 'created_at'], name='runs_run_workspa_c99f76_idx'),
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.UniqueConstraint(fields=('flow', 'number'), name='one_run_per_number'),
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.UniqueConstraint(fields=('trigger', 'firing'), name='one_run_per_firing'),
        ),
        migrations.AddIndex(
            model_name='iteration',
            index=models.Index(fields=['run', 'status', 'loop', 'cause', 'path'], name='runs_iterat_run_id_34f945_idx'),
        ),
        migrations.AddIndex(
            model_name='iteration',
            index=models.Index(fields=['run', 'seq'], name='runs_iterat_run_id_320820_idx'),
        ),
        migrations.AddConstraint(
            model_name='iteration',
            constraint=models.UniqueConstraint(fields=('run', 'loop', 'path'), name='one_iteration_per_path'),
        ),
        migrations.AddConstraint(
            model_name='itemedit',
            constraint=models.UniqueConstraint(fields=('run', 'loop', 'path'), name='one_edit_per_item'),
        ),
        migrations.AddIndex(
            model_name='errandrow',
            index=models.Index(fields=['item', 'node', 'run'], name='runs_errand_item_64e23d_idx'),
        ),
        migrations.AddConstraint(
            model_name='errandrow',
            constraint=models.UniqueConstraint(fields=('run', 'node', 'path', 'attempt'), name='one_errand_per_attempt'),
        ),
        migrations.AddIndex(
            model_name='call',
            index=models.Index(fields=['key', 'run'], name='runs_call_key_0938e6_idx'),
        ),
        migrations.AddConstraint(
            model_name='call',
            constraint=models.UniqueConstraint(fields=('run', 'node', 'path'), name='one_call_per_step'),
        ),
        migrations.AddConstraint(
            model_name='runfile',
            constraint=models.UniqueConstraint(fields=('run', 'name'), name='one_file_per_name'),
        ),
        migrations.AddConstraint(
            model_name='sourcepage',
            constraint=models.UniqueConstraint(fields=('run', 'loop', 'path'), name='one_page_per_path'),
        ),
        migrations.AddConstraint(
            model_name='splice',
            constraint=models.UniqueConstraint(fields=('run', 'place', 'number'), name='one_splice_per_number'),
        ),
        migrations.AddConstraint(
            model_name='strip',
            constraint=models.UniqueConstraint(fields=('run', 'loop', 'path'), name='one_strip_per_path'),
        ),
        migrations.AddIndex(
            model_name='wake',
            index=models.Index(fields=['run', 'id'], name='runs_wake_run_id_ad348d_idx'),
        ),
    ]
