from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("outbox", "0001_initial")]

    operations = [
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                condition=models.Q(("failing_since__isnull", False), ("finished_at", None)),
                fields=["failing_since"],
                name="job_failing",
            ),
        ),
    ]
