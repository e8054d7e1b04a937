import django.db.models.deletion
import django.utils.timezone
import studio.fields
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('workspaces', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Flow',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('name', studio.fields.Label()),
                ('draft', studio.fields.JsonText()),
                ('revision', models.PositiveIntegerField(default=1)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('updated_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('deleted_at', models.DateTimeField(blank=True, null=True)),
                ('last_erased_run', models.PositiveIntegerField(default=0, help_text='Its number, so that none is given twice')),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='flows', to='workspaces.workspace')),
            ],
            options={
                'ordering': ['-updated_at'],
            },
        ),
        migrations.CreateModel(
            name='FlowVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('document', studio.fields.JsonText()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('published_at', models.DateTimeField(blank=True, help_text='When it was last published', null=True)),
                ('flow', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='versions', to='flows.flow')),
            ],
            options={
                'ordering': ['-number'],
            },
        ),
        migrations.AddField(
            model_name='flow',
            name='published',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='flows.flowversion'),
        ),
        migrations.CreateModel(
            name='Attachment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('input', studio.fields.Label()),
                ('name', studio.fields.Label()),
                ('files', studio.fields.JsonText(default=list, help_text="Each file's name, and its name in the storage, where it is as it came")),
                ('options', studio.fields.JsonText(default=dict, help_text='What the user chose about how to read it')),
                ('value', models.TextField(help_text='Its rows as JSON, in the storage')),
                ('offsets', models.TextField(help_text='Where each row begins in that JSON, in the storage')),
                ('cell_types', models.TextField(blank=True, help_text="For a workbook, its cells' types as JSON, in the storage")),
                ('rows', models.PositiveIntegerField()),
                ('columns', studio.fields.JsonText()),
                ('preview', studio.fields.JsonText()),
                ('notes', studio.fields.JsonText()),
                ('reading', studio.fields.JsonText(default=dict, help_text='How it was read')),
                ('sheets', studio.fields.JsonText(default=list)),
                ('flow', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='attachments', to='flows.flow')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('flow', 'input'), name='one_attachment_per_input')],
            },
        ),
        migrations.AddConstraint(
            model_name='flowversion',
            constraint=models.UniqueConstraint(fields=('flow', 'number'), name='one_version_per_number'),
        ),
    ]
