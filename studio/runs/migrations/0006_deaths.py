from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("runs", "0005_pins")]

    operations = [
        migrations.AddField(
            model_name="run",
            name="deaths",
            field=models.PositiveSmallIntegerField(
                default=0, help_text="Of its owners, since it last paused or waited"
            ),
        ),
    ]
