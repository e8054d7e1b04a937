from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("flows", "0004_detached_files")]

    operations = [
        # So that the column can be added back.
        migrations.AlterField("attachment", "offsets", models.TextField(blank=True)),
        migrations.RemoveField("attachment", "offsets"),
        migrations.AlterField("attachment", "value", models.TextField(help_text="The blob of its rows, a dataset")),
    ]
