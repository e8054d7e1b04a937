import studio.fields
from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('runs', '0012_no_reuses_from'),
    ]

    operations = [
        migrations.AddField(
            model_name='run',
            name='reused_rows',
            field=studio.fields.JsonText(default=dict, help_text='For each loop, how many of the items that succeeded were reused'),
        ),
        migrations.AddField(
            model_name='run',
            name='tally',
            field=studio.fields.JsonText(default=list, help_text='Its calls, and what their results took to make: see `runtime/tally.py`'),
        ),
    ]
