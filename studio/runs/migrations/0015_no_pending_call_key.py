from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("runs", "0014_results_from_calls")]

    operations = [migrations.RemoveField("pendingcallrow", "key")]
