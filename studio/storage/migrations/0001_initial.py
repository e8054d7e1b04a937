import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Blob',
            fields=[
                ('name', models.TextField(primary_key=True, serialize=False)),
                ('used_at', models.DateTimeField(help_text='When something that may not name it yet, or any more, last relied on it')),
            ],
        ),
        migrations.CreateModel(
            name='BlobReference',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('holder_model', models.TextField(help_text='Such as runs.run')),
                ('holder_id', models.TextField()),
                ('blob', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='references', to='storage.blob')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('holder_model', 'holder_id', 'blob'), name='one_reference_per_holder')],
            },
        ),
    ]
