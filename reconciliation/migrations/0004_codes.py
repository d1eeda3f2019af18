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
        migrations.AlterField(
            model_name="run",
            name="stage",
            field=models.TextField(
                choices=[
                    ("events", "events"),
                    ("payments", "payments"),
                    ("refunds", "refunds"),
                    ("disputes", "disputes"),
                    ("fraud_warnings", "fraud warnings"),
                    ("reviews", "reviews"),
                    ("unlisted_payments", "payments that Stripe did not list"),
                    ("unlisted_refunds", "refunds that Stripe did not list"),
                    ("unlisted_disputes", "disputes that Stripe did not list"),
                    ("unpaid_orders", "unpaid orders"),
                    ("stop_open_orders", "stopping open orders"),
                    ("open_sessions", "open sessions"),
                    ("stop_closed_orders", "stopping closed orders"),
                    ("free_unpaid_orders", "letting unpaid orders go on"),
                ],
                verbose_name="stage",
            ),
        ),
    ]
