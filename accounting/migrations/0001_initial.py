import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    """The table is there already: `reconciliation` has handed it over."""

    initial = True

    dependencies = [("payments", "0001_initial"), ("reconciliation", "0003_exports_belong_to_accounting")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="Export",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        ("message_id", models.TextField()),
                        ("destination", models.TextField()),
                        (
                            "kind",
                            models.TextField(
                                choices=[
                                    ("purchase", "Purchase"),
                                    ("refund", "Refund"),
                                    ("refund_failed", "Refund Failed"),
                                ]
                            ),
                        ),
                        ("amount_minor", models.BigIntegerField()),
                        ("currency", models.CharField(max_length=3)),
                        ("occurred_at", models.DateTimeField()),
                        ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                        ("first_sent_at", models.DateTimeField(null=True)),
                        ("acknowledged_at", models.DateTimeField(null=True)),
                        ("resent", models.BooleanField(default=False)),
                        (
                            "payment",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.PROTECT,
                                related_name="exports",
                                to="payments.payment",
                            ),
                        ),
                    ],
                    options={
                        "default_permissions": (),
                        "constraints": [
                            models.UniqueConstraint(
                                fields=("message_id", "destination"), name="one_export_per_destination"
                            )
                        ],
                    },
                )
            ]
        )
    ]
