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
            name='StoredSecret',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('name', models.CharField(max_length=100)),
                ('encrypted_value', models.TextField(editable=False)),
                ('hosts', models.JSONField(blank=True, default=list, help_text='The only hosts that may be sent it. Empty for any.')),
                ('updated_at', models.DateTimeField(auto_now=True)),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='workspaces.workspace')),
            ],
            options={
                'verbose_name': 'secret',
                'ordering': ['name', 'id'],
                'default_related_name': 'secrets',
                'constraints': [models.UniqueConstraint(fields=('workspace', 'name'), name='one_secret_per_name')],
            },
        ),
    ]
