from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('triggers', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='trigger',
            name='reuse',
            field=models.BooleanField(default=False, help_text="Its runs take the flow's stored results, and call only for the rest", verbose_name='reuse results'),
        ),
    ]
