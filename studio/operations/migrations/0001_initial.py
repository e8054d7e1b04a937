from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Blob',
            fields=[
                ('name', models.TextField(primary_key=True, serialize=False)),
                ('used_at', models.DateTimeField(help_text='When something that may not name it yet, or any more, last relied on it')),
            ],
        ),
    ]
