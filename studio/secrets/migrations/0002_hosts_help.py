from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("secrets", "0001_initial")]

    operations = [
        migrations.AlterField(
            model_name="storedsecret",
            name="hosts",
            field=models.JSONField(blank=True, default=list, help_text="The only hosts that may be sent it."),
        ),
    ]
