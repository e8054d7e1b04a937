import django.db.models.deletion
import studio.fields
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('flows', '0001_initial'),
        ('workspaces', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Trigger',
            fields=[
                ('digest', models.CharField(db_index=True, editable=False, max_length=64)),
                ('ending', models.CharField(editable=False, max_length=4)),
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('kind', models.CharField(choices=[('webhook', 'Webhook'), ('schedule', 'Schedule')], max_length=16)),
                ('enabled', models.BooleanField(default=True)),
                ('inputs', studio.fields.JsonText(default=dict)),
                ('max_tokens', models.PositiveBigIntegerField(blank=True, null=True)),
                ('max_cost', models.FloatField(blank=True, null=True)),
                ('fault', studio.fields.Label(blank=True, help_text='Why it started no run the last time')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('per_minute', models.PositiveIntegerField(default=60, verbose_name='requests a minute')),
                ('minute_began', models.DateTimeField(editable=False, null=True)),
                ('minute_requests', models.PositiveIntegerField(default=0, editable=False)),
                ('cron', models.CharField(blank=True, max_length=200)),
                ('time_zone', models.CharField(default='UTC', max_length=64)),
                ('next_at', models.DateTimeField(blank=True, db_index=True, null=True, verbose_name='next time')),
                ('flow', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='triggers', to='flows.flow')),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='workspaces.workspace')),
            ],
            options={
                'ordering': ['created_at'],
            },
        ),
    ]
