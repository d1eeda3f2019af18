import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("key_digest", models.TextField(primary_key=True, serialize=False)),
                ("content", models.TextField()),
                ("browser", models.TextField()),
                ("answer", models.BinaryField()),
                ("answered_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
