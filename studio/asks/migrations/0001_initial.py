import studio.fields
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Ask',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('node', models.TextField()),
                ('path', models.TextField()),
                ('title', studio.fields.Label()),
                ('question', studio.fields.JsonText()),
                ('options', studio.fields.JsonText()),
                ('suggestion', studio.fields.JsonText()),
                ('assignee', studio.fields.Label(blank=True, help_text='A username')),
                ('item', studio.fields.JsonText()),
                ('drafts', studio.fields.JsonText()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('status', models.CharField(choices=[('open', 'Open'), ('answered', 'Answered'), ('withdrawn', 'Withdrawn')], default='open', max_length=16)),
                ('answer', studio.fields.JsonText(default=str)),
                ('answered_by', studio.fields.Label(blank=True, help_text='A username, kept as text so that it outlives the account')),
                ('answered_at', models.DateTimeField(blank=True, null=True)),
            ],
            options={
                'verbose_name': 'question',
                'ordering': ['created_at'],
            },
        ),
    ]
