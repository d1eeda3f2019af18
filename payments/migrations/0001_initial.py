import uuid

import django.db.models.deletion
import django.utils.timezone
import pgtrigger.compiler
import pgtrigger.migrations
from django.conf import settings
from django.db import migrations, models

import payments.models.attempt


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("orders", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.TextField(
                        default=payments.models.attempt.new_attempt_id, primary_key=True, serialize=False
                    ),
                ),
                ("params", models.JSONField()),
                ("session_id", models.TextField(null=True, unique=True)),
                ("checkout_url", models.TextField(default="")),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("open", "Open"),
                            ("processing", "Processing"),
                            ("paid", "Paid"),
                            ("failed", "Failed"),
                            ("expired", "Expired"),
                            ("abandoned", "Abandoned"),
                            ("unexpected", "Unexpected"),
                        ],
                        default="open",
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="attempts",
                        to="orders.order",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.TextField(db_collation="C", primary_key=True, serialize=False)),
                ("type", models.TextField()),
                ("payment_id", models.TextField(db_collation="C")),
                ("body", models.TextField()),
                ("received_at", models.DateTimeField()),
                (
                    "outcome",
                    models.TextField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("applied", "Applied"),
                            ("not_ours", "Not Ours"),
                            ("unused_type", "Unused Type"),
                            ("wrong_mode", "Wrong Mode"),
                            ("thin", "Thin"),
                        ]
                    ),
                ),
                ("processed_at", models.DateTimeField(null=True)),
            ],
            options={
                "default_permissions": (),
                "indexes": [
                    models.Index(fields=["payment_id"], name="event_by_payment"),
                    models.Index(fields=["received_at"], name="event_by_time"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("request_id", models.TextField()),
                ("received_at", models.DateTimeField()),
                (
                    "event",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="deliveries",
                        to="payments.event",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Payment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("payment_id", models.TextField(db_collation="C")),
                ("provider", models.TextField(default="stripe")),
                ("account", models.TextField()),
                ("operation", models.TextField(default="charge")),
                ("session_id", models.TextField()),
                ("domain_name", models.TextField()),
                ("amount_minor", models.BigIntegerField()),
                ("currency", models.CharField(max_length=3)),
                ("recorded_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "source",
                    models.TextField(
                        choices=[
                            ("webhook", "Webhook"),
                            ("return", "Return"),
                            ("sweep", "Sweep"),
                            ("staff", "Staff"),
                        ]
                    ),
                ),
                ("objection", models.TextField(default="")),
                ("accepted", models.BooleanField(default=False)),
                ("kept", models.BooleanField(default=False)),
                ("read_at", models.DateTimeField(null=True)),
                ("reading_began_at", models.DateTimeField(null=True)),
                ("stripe_status", models.TextField(default="")),
                ("received_minor", models.BigIntegerField(default=0)),
                ("received_currency", models.CharField(default="", max_length=3)),
                ("marked_order", models.TextField(default="")),
                ("charge_id", models.TextField(default="")),
                ("charged_at", models.DateTimeField(null=True)),
                ("method", models.TextField(default="")),
                ("three_d_secure", models.TextField(default="")),
                ("fee_minor", models.BigIntegerField(null=True)),
                ("fee_currency", models.CharField(default="", max_length=3)),
                ("fraud_warnings", models.JSONField(default=list)),
                ("review_id", models.TextField(default="")),
                ("review_status", models.TextField(default="")),
                (
                    "attempt",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="payments",
                        to="payments.attempt",
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="payments",
                        to="orders.order",
                    ),
                ),
            ],
            options={
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="Dispute",
            fields=[
                ("id", models.TextField(primary_key=True, serialize=False)),
                ("amount_minor", models.BigIntegerField()),
                ("currency", models.CharField(max_length=3)),
                ("status", models.TextField()),
                ("reason", models.TextField()),
                ("due_by", models.DateTimeField(null=True)),
                ("funds_withdrawn", models.BooleanField()),
                ("fee_minor", models.BigIntegerField(null=True)),
                ("fee_currency", models.CharField(default="", max_length=3)),
                ("created_at", models.DateTimeField(db_index=True)),
                (
                    "payment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="disputes",
                        to="payments.payment",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="RefundIntent",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("amount_minor", models.BigIntegerField()),
                ("requested_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("note", models.TextField()),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("unknown", "Unknown"),
                            ("made", "Made"),
                            ("not_made", "Not Made"),
                        ],
                        default="waiting",
                    ),
                ),
                ("sent_at", models.DateTimeField(null=True)),
                ("stripe_failed_at", models.DateTimeField(null=True)),
                ("problem", models.TextField(default="")),
                (
                    "payment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="refund_intents",
                        to="payments.payment",
                    ),
                ),
                (
                    "requested_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Refund",
            fields=[
                ("id", models.TextField(primary_key=True, serialize=False)),
                ("amount_minor", models.BigIntegerField()),
                ("currency", models.CharField(max_length=3)),
                ("status", models.TextField()),
                ("created_at", models.DateTimeField(db_index=True)),
                (
                    "payment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="refunds",
                        to="payments.payment",
                    ),
                ),
                (
                    "intent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="refunds",
                        to="payments.refundintent",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AddConstraint(
            model_name="attempt",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ("open", "processing"))),
                fields=("order",),
                name="one_payable_attempt",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="attempt",
            trigger=pgtrigger.compiler.Trigger(
                name="attempt_is_sealed",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."id" IS DISTINCT FROM (NEW."id") OR OLD."order_id" IS DISTINCT FROM (NEW."order_id") OR OLD."params" IS DISTINCT FROM (NEW."params") OR OLD."created_at" IS DISTINCT FROM (NEW."created_at"))',
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;",
                    hash="a796877559a87ebed1ae0a0c6d7b11c08139ab00",
                    operation="UPDATE",
                    pgid="pgtrigger_attempt_is_sealed_dc895",
                    table="payments_attempt",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="attempt",
            trigger=pgtrigger.compiler.Trigger(
                name="session_is_write_once",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."session_id" IS DISTINCT FROM (NEW."session_id") AND OLD."session_id" IS NOT NULL)',
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;",
                    hash="d5dfc447638bd61d7a54f9506d0e3f1297c154cc",
                    operation="UPDATE",
                    pgid="pgtrigger_session_is_write_once_a2bb3",
                    table="payments_attempt",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="attempt",
            trigger=pgtrigger.compiler.Trigger(
                name="attempts_are_kept",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot delete rows from % table', TG_TABLE_NAME;",
                    hash="2cbd0188a3d6faa08e9d4989a36c4d1e475f1b67",
                    operation="DELETE",
                    pgid="pgtrigger_attempts_are_kept_d8a12",
                    table="payments_attempt",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["event"], name="delivery_by_event"),
        ),
        migrations.AddIndex(
            model_name="payment",
            index=models.Index(fields=["session_id"], name="payment_by_session"),
        ),
        migrations.AddIndex(
            model_name="payment",
            index=models.Index(
                condition=models.Q(("charge_id", ""), _negated=True),
                fields=["charge_id"],
                name="payment_by_charge",
            ),
        ),
        migrations.AddIndex(
            model_name="payment",
            index=models.Index(
                condition=models.Q(("review_id", ""), _negated=True),
                fields=["review_id"],
                name="payment_by_review",
            ),
        ),
        migrations.AddConstraint(
            model_name="payment",
            constraint=models.UniqueConstraint(
                fields=("payment_id", "provider", "account", "operation"), name="one_row_per_payment"
            ),
        ),
        migrations.AddConstraint(
            model_name="payment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("accepted", True)), fields=("order",), name="one_purchase_per_order"
            ),
        ),
        migrations.AddConstraint(
            model_name="payment",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("accepted", False), models.Q(("kept", False), ("order__isnull", False)), _connector="OR"
                ),
                name="purchase_has_order",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="payment",
            trigger=pgtrigger.compiler.Trigger(
                name="payment_is_final",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."payment_id" IS DISTINCT FROM (NEW."payment_id") OR OLD."provider" IS DISTINCT FROM (NEW."provider") OR OLD."account" IS DISTINCT FROM (NEW."account") OR OLD."operation" IS DISTINCT FROM (NEW."operation") OR OLD."order_id" IS DISTINCT FROM (NEW."order_id") OR OLD."amount_minor" IS DISTINCT FROM (NEW."amount_minor") OR OLD."currency" IS DISTINCT FROM (NEW."currency"))',
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;",
                    hash="078e4623c7d379de92b1e96c462734cf241343aa",
                    operation="UPDATE",
                    pgid="pgtrigger_payment_is_final_c1e6d",
                    table="payments_payment",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="payment",
            trigger=pgtrigger.compiler.Trigger(
                name="payments_are_kept",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot delete rows from % table', TG_TABLE_NAME;",
                    hash="f82178e165c2276c422fa4d8f424e7cf976cf53d",
                    operation="DELETE",
                    pgid="pgtrigger_payments_are_kept_18a0f",
                    table="payments_payment",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="refundintent",
            constraint=models.CheckConstraint(
                condition=models.Q(("amount_minor__gt", 0)), name="refund_is_positive"
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="refundintent",
            trigger=pgtrigger.compiler.Trigger(
                name="intent_is_final",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."id" IS DISTINCT FROM (NEW."id") OR OLD."payment_id" IS DISTINCT FROM (NEW."payment_id") OR OLD."amount_minor" IS DISTINCT FROM (NEW."amount_minor") OR OLD."requested_by_id" IS DISTINCT FROM (NEW."requested_by_id"))',
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;",
                    hash="ac1831c8dcb78497312a57ba7e965614da3e5663",
                    operation="UPDATE",
                    pgid="pgtrigger_intent_is_final_e7c66",
                    table="payments_refundintent",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="refundintent",
            trigger=pgtrigger.compiler.Trigger(
                name="intents_are_kept",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot delete rows from % table', TG_TABLE_NAME;",
                    hash="e2a2bd5b6a5e6924aa1873d30be38915b958baea",
                    operation="DELETE",
                    pgid="pgtrigger_intents_are_kept_fde93",
                    table="payments_refundintent",
                    when="BEFORE",
                ),
            ),
        ),
    ]
