import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField(db_collation="C")),
                ("kind", models.TextField()),
                ("queue", models.TextField()),
                ("args", models.JSONField(default=dict)),
                ("order_id", models.BigIntegerField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("due_at", models.DateTimeField()),
                ("lease", models.UUIDField(null=True)),
                ("attempts", models.PositiveIntegerField(db_default=0)),
                ("failing_since", models.DateTimeField(null=True)),
                ("last_error", models.TextField(db_default="")),
                ("finished_at", models.DateTimeField(null=True)),
                ("given_up", models.BooleanField(db_default=False)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("finished_at", None)), fields=["queue", "due_at"], name="job_due"
                    ),
                    models.Index(
                        condition=models.Q(("finished_at", None), ("order_id__isnull", False)),
                        fields=["order_id"],
                        name="job_of_order",
                    ),
                ],
                "constraints": [models.UniqueConstraint(fields=("key",), name="one_job_per_cause")],
            },
        ),
    ]
