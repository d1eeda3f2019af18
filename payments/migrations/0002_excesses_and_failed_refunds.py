import django.db.models.functions.datetime
import django.utils.timezone
from django.db import migrations, models
from django.utils import timezone

DATE_REFUNDS = """
    UPDATE payments_refund r SET
        requested_at = coalesce((SELECT requested_at FROM payments_refundintent WHERE id = r.intent_id), created_at),
        failed_at = CASE WHEN status IN ('failed', 'canceled')
            THEN coalesce((SELECT min(opened_at) FROM orders_reviewcase WHERE subject = r.id), created_at) END;
    UPDATE payments_refundintent i SET failed_at = coalesce(
        (SELECT min(opened_at) FROM orders_reviewcase WHERE subject = i.id::text AND reason = 'refund_failed'),
        requested_at
    ) WHERE status = 'not_made';
    UPDATE payments_dispute SET funds_withdrawn = false WHERE status = 'won';
"""
# The workers bring each order that is not a plain sale up to the new cases and statuses.
REVIEW_ORDERS = """
    INSERT INTO outbox_job (key, kind, queue, args, order_id, created_at, due_at)
    SELECT 'payments.review_order:upgrade:' || o.id, 'payments.review_order', 'payments', '{}', o.id, %(now)s, %(now)s
    FROM orders_order o JOIN catalog_domain d ON d.id = o.domain_id
    WHERE o.holds_name AND o.fulfilled_at IS NULL AND d.status IN ('withheld', 'sold') OR o.id IN (
        SELECT order_id FROM payments_payment
        WHERE objection <> '' OR NOT accepted OR id IN (
            SELECT payment_id FROM payments_refund WHERE status IN ('failed', 'canceled')
            UNION ALL SELECT payment_id FROM payments_refundintent WHERE status = 'not_made'
            UNION ALL SELECT payment_id FROM payments_dispute
        )
    )
"""


def review_orders(apps, schema_editor):
    with schema_editor.connection.cursor() as cursor:
        cursor.execute(REVIEW_ORDERS, {"now": timezone.now()})


class Migration(migrations.Migration):
    dependencies = [
        ("payments", "0001_initial"),
        ("outbox", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="payment",
            name="excess_kept",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="refund",
            name="failed_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="refund",
            name="requested_at",
            field=models.DateTimeField(
                db_default=django.db.models.functions.datetime.Now(), default=django.utils.timezone.now
            ),
        ),
        migrations.AddField(
            model_name="refundintent",
            name="failed_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AlterField(
            model_name="refundintent",
            name="status",
            field=models.TextField(
                choices=[
                    ("waiting", "Waiting"),
                    ("unknown", "Unknown"),
                    ("made", "Made"),
                    ("not_made", "Not Made"),
                    ("overtaken", "Overtaken"),
                ],
                default="waiting",
            ),
        ),
        migrations.RunSQL(DATE_REFUNDS),
        migrations.RunPython(review_orders),
    ]
