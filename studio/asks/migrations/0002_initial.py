import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('asks', '0001_initial'),
        ('runs', '0001_initial'),
        ('workspaces', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='ask',
            name='run',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.run'),
        ),
        migrations.AddField(
            model_name='ask',
            name='workspace',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='workspaces.workspace'),
        ),
        migrations.AddIndex(
            model_name='ask',
            index=models.Index(fields=['workspace', 'status', 'created_at'], name='asks_ask_workspa_5d0c95_idx'),
        ),
        migrations.AddIndex(
            model_name='ask',
            index=models.Index(fields=['run', 'status'], name='asks_ask_run_id_89075c_idx'),
        ),
        migrations.AddIndex(
            model_name='ask',
            index=models.Index(fields=['created_at'], name='asks_ask_created_4b975c_idx'),
        ),
    ]
