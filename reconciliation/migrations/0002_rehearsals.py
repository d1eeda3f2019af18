import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

# Nobody noted whether these buyers came back, and "cannot tell" must not pass for a closed tab.
MAY_HAVE_RETURNED = """
    INSERT INTO reconciliation_checkoutreturn (order_id)
    SELECT DISTINCT order_id FROM payments_attempt
    WHERE status <> 'open' AND EXISTS (SELECT FROM orders_shop WHERE NOT livemode)
"""


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0002_more_reasons_and_statuses"),
        ("payments", "0001_initial"),
        ("reconciliation", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="CheckoutReturn",
            fields=[
                (
                    "order",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="orders.order",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Rehearsal",
            fields=[
                (
                    "situation",
                    models.TextField(
                        choices=[
                            ("tab_closed", "Paid with the tab closed"),
                            ("declined", "A declined card"),
                            ("delayed_success", "A delayed payment that succeeds"),
                            ("delayed_failure", "A delayed payment that fails"),
                            ("repeated_event", "A repeated event"),
                            ("wrong_signature", "A wrong signature"),
                            ("refund", "A refund"),
                            ("dispute", "A dispute"),
                            ("lost_webhook", "A lost webhook"),
                        ],
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("stripe_id", models.TextField(default="")),
                ("noted_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "order",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="orders.order",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "before you go live",
                "default_permissions": (),
            },
        ),
        migrations.RunSQL(MAY_HAVE_RETURNED, migrations.RunSQL.noop),
    ]
