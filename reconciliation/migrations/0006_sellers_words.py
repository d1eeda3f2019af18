from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reconciliation", "0005_sentences_become_codes"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="run",
            options={
                "default_permissions": ("view",),
                "verbose_name": "check against Stripe",
                "verbose_name_plural": "checks against Stripe",
            },
        ),
        migrations.AlterField(
            model_name="run",
            name="kind",
            field=models.TextField(
                choices=[
                    ("events", "Missed events"),
                    ("recent", "Recent payments"),
                    ("full", "All payments"),
                    ("restore", "After a restore"),
                ],
                verbose_name="kind",
            ),
        ),
    ]
