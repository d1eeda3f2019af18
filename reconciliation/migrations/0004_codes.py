from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reconciliation", "0003_exports_belong_to_accounting"),
    ]

    operations = [
        # Each sentence becomes a JSON string, which reconciliation's 0005 turns into a message.
        migrations.RunSQL("UPDATE reconciliation_finding SET what = to_jsonb(what)::text"),
        migrations.AlterField(
            model_name="finding",
            name="what",
            field=models.JSONField(verbose_name="difference"),
        ),
    ]
