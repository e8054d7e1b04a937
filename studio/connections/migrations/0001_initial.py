import django.db.models.deletion
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('workspaces', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='StoredConnection',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('name', models.CharField(max_length=100)),
                ('base_url', models.CharField(max_length=500, verbose_name='address')),
                ('encrypted_key', models.TextField(blank=True, editable=False)),
                ('default_model', models.CharField(blank=True, max_length=400)),
                ('requests_per_minute', models.PositiveIntegerField(blank=True, null=True)),
                ('tokens_per_minute', models.PositiveIntegerField(blank=True, null=True)),
                ('input_price', models.FloatField(blank=True, help_text='US dollars per million tokens', null=True)),
                ('output_price', models.FloatField(blank=True, help_text='US dollars per million tokens', null=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='workspaces.workspace')),
            ],
            options={
                'verbose_name': 'connection',
                'ordering': ['created_at', 'id'],
                'default_related_name': 'connections',
                'constraints': [models.UniqueConstraint(fields=('workspace', 'name'), name='one_connection_per_name')],
            },
        ),
    ]
