import uuid

import django.db.models.deletion
import django.db.models.expressions
import django.utils.timezone
import django_fsm
import pgtrigger.compiler
import pgtrigger.migrations
from django.conf import settings
from django.db import migrations, models

import orders.models.order


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Terms",
            fields=[
                ("digest", models.TextField(primary_key=True, serialize=False)),
                ("text", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="TimelineEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("actor", models.TextField()),
                ("why", models.TextField()),
                ("what", models.TextField()),
                ("subject", models.TextField(default="")),
                ("evidence", models.JSONField(default=dict)),
            ],
            options={
                "ordering": ("id",),
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Order",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.TextField(default=orders.models.order.new_number, unique=True)),
                ("buyer_email", models.EmailField(max_length=254)),
                ("buyer_ip", models.GenericIPAddressField(blank=True, null=True)),
                ("domain_name", models.TextField()),
                ("list_price_minor", models.BigIntegerField()),
                ("discount_code", models.TextField(default="")),
                ("discount_minor", models.BigIntegerField(default=0)),
                ("amount_minor", models.BigIntegerField()),
                ("currency", models.CharField(max_length=3)),
                ("livemode", models.BooleanField()),
                ("idempotency_key", models.TextField()),
                ("request_hash", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("holds_name", models.BooleanField(default=True)),
                ("reserved_until", models.DateTimeField()),
                ("had_grace_day", models.BooleanField(default=False)),
                ("cancel_requested_at", models.DateTimeField(null=True)),
                (
                    "closed_as",
                    models.TextField(
                        choices=[
                            ("cancelled", "Cancelled"),
                            ("expired", "Expired"),
                            ("refunded", "Refunded"),
                        ],
                        default="",
                    ),
                ),
                ("paid_at", models.DateTimeField(null=True)),
                ("money_returned", models.BooleanField(default=False)),
                ("cleared_at", models.DateTimeField(null=True)),
                ("in_hand_over", models.BooleanField(default=False)),
                ("fulfilled_at", models.DateTimeField(null=True)),
                (
                    "state",
                    django_fsm.FSMField(
                        choices=[
                            ("awaiting_payment", "Awaiting payment"),
                            ("payment_confirmed", "Payment confirmed"),
                            ("awaiting_fulfillment", "Awaiting fulfilment"),
                            ("fulfilled", "Fulfilled"),
                            ("needs_review", "Needs review"),
                            ("cancelled", "Cancelled"),
                            ("expired", "Expired"),
                            ("refunded", "Refunded"),
                        ],
                        default="awaiting_payment",
                        max_length=50,
                        protected=True,
                    ),
                ),
                (
                    "payment_status",
                    models.TextField(
                        choices=[
                            ("unpaid", "Not paid"),
                            ("processing", "Payment processing"),
                            ("under_review", "Payment under review"),
                            ("confirmed", "Payment confirmed"),
                            ("refunded", "Payment refunded"),
                            ("disputed", "Payment disputed"),
                        ],
                        default="unpaid",
                    ),
                ),
                (
                    "transfer_status",
                    models.TextField(
                        choices=[
                            ("not_started", "Transfer not started"),
                            ("in_progress", "Transfer in progress"),
                            ("complete", "Transfer complete"),
                            ("withdrawn", "Transfer withdrawn"),
                        ],
                        default="not_started",
                    ),
                ),
                (
                    "buyer",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="orders",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "discount",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="orders",
                        to="catalog.discountcode",
                    ),
                ),
                (
                    "domain",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="orders",
                        to="catalog.domain",
                    ),
                ),
            ],
            options={
                "default_permissions": ("view",),
            },
            bases=(django_fsm.FSMModelMixin, models.Model),
        ),
        migrations.CreateModel(
            name="Mail",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("message_id", models.TextField(unique=True)),
                ("milestone", models.TextField()),
                ("details", models.JSONField(default=dict)),
                ("recipient", models.EmailField(max_length=254)),
                ("subject", models.TextField()),
                ("sent_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="mails", to="orders.order"
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="PrivateLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("token_digest", models.TextField(editable=False, unique=True)),
                ("price_minor", models.BigIntegerField()),
                ("currency", models.CharField(max_length=3)),
                ("lead_email", models.EmailField(blank=True, max_length=254)),
                ("expires_at", models.DateTimeField()),
                ("revoked_at", models.DateTimeField(blank=True, null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "created_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "domain",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="private_links",
                        to="catalog.domain",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="order",
            name="private_link",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="orders",
                to="orders.privatelink",
            ),
        ),
        migrations.CreateModel(
            name="ReviewCase",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "reason",
                    models.TextField(
                        choices=[
                            ("amount_mismatch", "Paid another amount"),
                            ("currency_mismatch", "Paid in another currency"),
                            ("session_mismatch", "Paid through another session"),
                            ("metadata_mismatch", "Payment names another order"),
                            ("late_payment", "Paid, but the order is closed"),
                            ("second_payment", "Paid twice"),
                            ("unknown_order", "Payment without an order"),
                            ("unexpected_status", "Checkout in an unexpected status"),
                            ("stripe_disagrees", "Stripe does not bear the payment out"),
                            ("partial_refund", "Partly refunded before release"),
                            ("refund_failed", "Refund failed"),
                            ("refund_unknown", "Refund outcome unknown"),
                            ("dispute", "Dispute"),
                            ("fraud_warning", "Early fraud warning"),
                            ("radar_review", "Radar review"),
                            ("release_approval", "Release needs approval"),
                            ("manual_transfer", "Hand over by hand"),
                            ("name_unavailable", "Name cannot be handed over"),
                            ("push_unknown", "Push outcome unknown"),
                            ("transfer_problem", "Buyer reports a problem"),
                            ("wrong_destination", "Name went elsewhere"),
                            ("buyer_silent", "Buyer has not acted"),
                            ("recall", "Take the hand-over back"),
                            ("name_unpaid", "Name gone, money returned"),
                            ("registrar_account", "Registrar refuses our key"),
                            ("job_failed", "Background work failed"),
                            ("export_unknown", "Analytics outcome unknown"),
                            ("restored", "Restored from a backup"),
                            ("audit", "Audit found a broken rule"),
                        ]
                    ),
                ),
                ("subject", models.TextField(db_index=True)),
                ("payment_id", models.TextField(db_index=True, default="")),
                ("evidence", models.JSONField(default=dict)),
                ("version", models.PositiveIntegerField(default=1)),
                ("blocking", models.BooleanField()),
                (
                    "urgency",
                    models.PositiveSmallIntegerField(choices=[(1, "Urgent"), (2, "High"), (3, "Normal")]),
                ),
                ("amount_minor", models.BigIntegerField(null=True)),
                ("currency", models.CharField(default="", max_length=3)),
                ("opened_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("due_at", models.DateTimeField()),
                ("announced_at", models.DateTimeField(null=True)),
                ("chased_at", models.DateTimeField(null=True)),
                ("resolved_at", models.DateTimeField(null=True)),
                ("resolution", models.TextField(default="")),
                ("resolution_note", models.TextField(default="")),
                ("waived", models.BooleanField(default=False)),
                (
                    "assignee",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="cases",
                        to="orders.order",
                    ),
                ),
                (
                    "resolved_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "permissions": (
                    ("work_cases", "Can assign, note, check, retry and dismiss cases"),
                    ("approve_release", "Can approve a release"),
                    ("decide_payments", "Can accept, keep or write off a payment"),
                    ("refund_payments", "Can refund a payment"),
                    ("hand_over", "Can hand a name over, take it back and confirm a transfer"),
                ),
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="CaseNote",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("text", models.TextField()),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="notes",
                        to="orders.reviewcase",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Shop",
            fields=[
                ("id", models.PositiveSmallIntegerField(default=1, primary_key=True, serialize=False)),
                ("mark", models.UUIDField(default=uuid.uuid4)),
                ("stripe_account", models.TextField()),
                ("livemode", models.BooleanField()),
                ("key_digest", models.TextField()),
                ("releases_paused", models.BooleanField(default=False)),
            ],
            options={
                "constraints": [models.CheckConstraint(condition=models.Q(("id", 1)), name="one_shop")],
            },
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="shop",
            trigger=pgtrigger.compiler.Trigger(
                name="stamp_is_final",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."mark" IS DISTINCT FROM (NEW."mark") OR OLD."stripe_account" IS DISTINCT FROM (NEW."stripe_account") OR OLD."livemode" IS DISTINCT FROM (NEW."livemode"))',
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;",
                    hash="80e8a5302a1e6009856b723046c33b7b52154ba2",
                    operation="UPDATE",
                    pgid="pgtrigger_stamp_is_final_8519a",
                    table="orders_shop",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="shop",
            trigger=pgtrigger.compiler.Trigger(
                name="stamp_is_kept",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot delete rows from % table', TG_TABLE_NAME;",
                    hash="c230df00e3660fb1820e0f6725e47c109f37e9af",
                    operation="DELETE",
                    pgid="pgtrigger_stamp_is_kept_6ef97",
                    table="orders_shop",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddField(
            model_name="order",
            name="terms",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="orders.terms",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="terms",
            trigger=pgtrigger.compiler.Trigger(
                name="terms_are_final",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;",
                    hash="f180ab6cfc20132b5dd2044e748a54b2bac069e5",
                    operation="UPDATE OR DELETE",
                    pgid="pgtrigger_terms_are_final_bdabb",
                    table="orders_terms",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddField(
            model_name="timelineentry",
            name="order",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="timeline", to="orders.order"
            ),
        ),
        migrations.AddConstraint(
            model_name="privatelink",
            constraint=models.CheckConstraint(
                condition=models.Q(("price_minor__gt", 0)), name="link_has_price"
            ),
        ),
        migrations.AddIndex(
            model_name="reviewcase",
            index=models.Index(
                condition=models.Q(("resolved_at", None)),
                fields=["urgency", "due_at", "id"],
                name="case_queue",
            ),
        ),
        migrations.AddConstraint(
            model_name="reviewcase",
            constraint=models.UniqueConstraint(
                condition=models.Q(("resolved_at", None)), fields=("reason", "subject"), name="one_open_case"
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="reviewcase",
            trigger=pgtrigger.compiler.Trigger(
                name="cases_are_kept",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot delete rows from % table', TG_TABLE_NAME;",
                    hash="3e169375a15bc1b84721e91c543ec327aa485df2",
                    operation="DELETE",
                    pgid="pgtrigger_cases_are_kept_be949",
                    table="orders_reviewcase",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="reviewcase",
            trigger=pgtrigger.compiler.Trigger(
                name="resolution_is_final",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."resolved_at" IS NOT NULL)',
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;",
                    hash="142ee227074b431af6a045f855123dd7c060a4db",
                    operation="UPDATE",
                    pgid="pgtrigger_resolution_is_final_7e1b2",
                    table="orders_reviewcase",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="casenote",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;",
                    hash="0dd713b4e0c5f371cbb5201b4ebc012dc7aab69f",
                    operation="UPDATE OR DELETE",
                    pgid="pgtrigger_append_only_9d36e",
                    table="orders_casenote",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["state", "id"], name="order_by_state"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["buyer_email"], name="order_by_email"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["created_at"], name="order_by_time"),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.UniqueConstraint(
                condition=models.Q(("holds_name", True)), fields=("domain",), name="one_hold_per_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.UniqueConstraint(fields=("buyer", "idempotency_key"), name="one_order_per_key"),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "amount_minor",
                        django.db.models.expressions.CombinedExpression(
                            models.F("list_price_minor"), "-", models.F("discount_minor")
                        ),
                    ),
                    ("amount_minor__gt", 0),
                    ("discount_minor__gte", 0),
                ),
                name="order_adds_up",
            ),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "state__in",
                        [
                            "awaiting_payment",
                            "payment_confirmed",
                            "awaiting_fulfillment",
                            "fulfilled",
                            "needs_review",
                            "cancelled",
                            "expired",
                            "refunded",
                        ],
                    )
                ),
                name="order_state_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("holds_name", True),
                    ("state__in", ["cancelled", "expired", "refunded", "needs_review"]),
                    _connector="OR",
                ),
                name="live_order_holds_name",
            ),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("paid_at__isnull", False),
                    models.Q(("state__in", ["payment_confirmed", "awaiting_fulfillment"]), _negated=True),
                    _connector="OR",
                ),
                name="no_hand_over_unpaid",
            ),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(
                        ("cleared_at__isnull", False), ("fulfilled_at__isnull", False), ("state", "fulfilled")
                    ),
                    models.Q(models.Q(("state", "fulfilled"), _negated=True), ("fulfilled_at", None)),
                    _connector="OR",
                ),
                name="fulfilled_after_gate",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="order",
            trigger=pgtrigger.compiler.Trigger(
                name="seal_is_final",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."number" IS DISTINCT FROM (NEW."number") OR OLD."buyer_id" IS DISTINCT FROM (NEW."buyer_id") OR OLD."buyer_email" IS DISTINCT FROM (NEW."buyer_email") OR OLD."buyer_ip" IS DISTINCT FROM (NEW."buyer_ip") OR OLD."domain_id" IS DISTINCT FROM (NEW."domain_id") OR OLD."domain_name" IS DISTINCT FROM (NEW."domain_name") OR OLD."list_price_minor" IS DISTINCT FROM (NEW."list_price_minor") OR OLD."discount_id" IS DISTINCT FROM (NEW."discount_id") OR OLD."discount_code" IS DISTINCT FROM (NEW."discount_code") OR OLD."discount_minor" IS DISTINCT FROM (NEW."discount_minor") OR OLD."amount_minor" IS DISTINCT FROM (NEW."amount_minor") OR OLD."currency" IS DISTINCT FROM (NEW."currency") OR OLD."livemode" IS DISTINCT FROM (NEW."livemode") OR OLD."terms_id" IS DISTINCT FROM (NEW."terms_id") OR OLD."private_link_id" IS DISTINCT FROM (NEW."private_link_id") OR OLD."idempotency_key" IS DISTINCT FROM (NEW."idempotency_key") OR OLD."request_hash" IS DISTINCT FROM (NEW."request_hash") OR OLD."created_at" IS DISTINCT FROM (NEW."created_at"))',
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;",
                    hash="8991a6bab10204ce285aae75daa6ddd8c677d1fb",
                    operation="UPDATE",
                    pgid="pgtrigger_seal_is_final_54395",
                    table="orders_order",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="order",
            trigger=pgtrigger.compiler.Trigger(
                name="orders_are_kept",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot delete rows from % table', TG_TABLE_NAME;",
                    hash="c8807f4ff819d3c6518978a9724f0c5cd3f89984",
                    operation="DELETE",
                    pgid="pgtrigger_orders_are_kept_85882",
                    table="orders_order",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="order",
            trigger=pgtrigger.compiler.Trigger(
                name="fulfilled_is_final",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (OLD.\"state\" = 'fulfilled' AND NOT (NEW.\"state\" = 'fulfilled'))",
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;",
                    hash="7a2f8a2628a318d7dc1b6a8f8db81d77ab451682",
                    operation="UPDATE",
                    pgid="pgtrigger_fulfilled_is_final_2dba7",
                    table="orders_order",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="timelineentry",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;",
                    hash="30e263ef4ce5fb161599b92350c33b387eaad04b",
                    operation="UPDATE OR DELETE",
                    pgid="pgtrigger_append_only_b6848",
                    table="orders_timelineentry",
                    when="BEFORE",
                ),
            ),
        ),
    ]
