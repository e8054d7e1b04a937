import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import studio.fields


class Migration(migrations.Migration):
    dependencies = [("asks", "0002_initial"), migrations.swappable_dependency(settings.AUTH_USER_MODEL)]

    operations = [
        migrations.AddField(
            model_name="ask",
            name="assigned_to",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AlterField(
            model_name="ask",
            name="assignee",
            field=studio.fields.Label(
                blank=True, help_text="The name by which it was assigned. Empty if it is for any reviewer"
            ),
        ),
    ]
