import studio.fields
from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('runs', '0004_files_of_one_name'),
    ]

    operations = [
        migrations.AddField(
            model_name='run',
            name='pins',
            field=studio.fields.JsonText(default=dict, help_text='The connections, secrets and child versions it began with: see `pins.py`'),
        ),
    ]
