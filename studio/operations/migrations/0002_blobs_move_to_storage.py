from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("operations", "0001_initial"), ("storage", "0001_initial")]

    operations = [
        migrations.RunSQL("INSERT INTO storage_blob (name, used_at) SELECT name, used_at FROM operations_blob"),
        migrations.DeleteModel("Blob"),
    ]
