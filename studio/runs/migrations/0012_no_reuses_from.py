from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("runs", "0011_chains")]

    operations = [migrations.RemoveField("run", "reuses_from")]
