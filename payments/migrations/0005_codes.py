from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("payments", "0004_plainer_column_names"),
    ]

    operations = [
        # Each sentence becomes a JSON string, which reconciliation's 0005 turns into a message.
        migrations.RunSQL("UPDATE payments_refundintent SET problem = to_jsonb(problem)::text"),
        migrations.AddField(
            model_name="payment",
            name="has_unlisted_reversal",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AlterField(
            model_name="refundintent",
            name="problem",
            field=models.JSONField(default=dict),
        ),
    ]
