import django.db.models.deletion
import django.utils.timezone
import pgtrigger.compiler
import pgtrigger.migrations
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
        ("orders", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Offer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("language", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("mailbox", models.TextField(db_index=True)),
                ("buyer_name", models.TextField(default="")),
                ("company", models.TextField(default="")),
                ("phone", models.TextField(default="")),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("open", "Waiting for the seller"),
                            ("countered", "Waiting for your answer"),
                            ("accepted", "Price agreed"),
                            ("bought", "Bought"),
                            ("declined", "Declined"),
                            ("withdrawn", "Withdrawn"),
                            ("expired", "Expired"),
                            ("lost", "No longer for sale"),
                        ],
                        default="open",
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0)),
                ("amount_minor", models.BigIntegerField()),
                ("currency", models.CharField(max_length=3)),
                ("expires_at", models.DateTimeField()),
                ("waiting_since", models.DateTimeField(null=True)),
                ("holds_name", models.BooleanField(default=False)),
                (
                    "agreed_price",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="offer",
                        to="orders.privatelink",
                    ),
                ),
                (
                    "buyer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="offers",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "domain",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="negotiations",
                        to="catalog.domain",
                    ),
                ),
            ],
            options={
                "permissions": (("answer_offers", "Can accept, counter and decline offers"),),
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="Move",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("offer", "Offer"),
                            ("accept", "Accept"),
                            ("decline", "Decline"),
                            ("message", "Message"),
                            ("expired", "Expired"),
                            ("bought", "Bought"),
                            ("lost", "Lost"),
                            ("reserved_for_another", "Reserved For Another"),
                            ("reservation_ended", "Reservation Ended"),
                        ]
                    ),
                ),
                (
                    "by",
                    models.TextField(choices=[("buyer", "Buyer"), ("seller", "Seller"), ("shop", "Shop")]),
                ),
                ("amount_minor", models.BigIntegerField()),
                ("message", models.TextField(default="")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "staff",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "offer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="moves", to="offers.offer"
                    ),
                ),
            ],
            options={
                "ordering": ("pk",),
                "default_permissions": (),
            },
        ),
        migrations.AddIndex(
            model_name="offer",
            index=models.Index(fields=["waiting_since", "-id"], name="offer_inbox"),
        ),
        migrations.AddConstraint(
            model_name="offer",
            constraint=models.UniqueConstraint(
                condition=models.Q(("holds_name", True)),
                fields=("domain",),
                name="one_reserving_offer_per_name",
            ),
        ),
        migrations.AddConstraint(
            model_name="offer",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ("open", "countered", "accepted"))),
                fields=("domain", "buyer"),
                name="one_live_offer_per_buyer",
            ),
        ),
        migrations.AddConstraint(
            model_name="offer",
            constraint=models.CheckConstraint(
                condition=models.Q(("amount_minor__gt", 0)), name="offer_has_amount"
            ),
        ),
        migrations.AddConstraint(
            model_name="offer",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("agreed_price__isnull", False), ("status", "accepted")),
                    models.Q(models.Q(("status", "accepted"), _negated=True), ("holds_name", False)),
                    _connector="OR",
                ),
                name="only_agreed_price_reserves",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="move",
            trigger=pgtrigger.compiler.Trigger(
                name="move_is_final",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."id" IS DISTINCT FROM (NEW."id") OR OLD."offer_id" IS DISTINCT FROM (NEW."offer_id") OR OLD."kind" IS DISTINCT FROM (NEW."kind") OR OLD."by" IS DISTINCT FROM (NEW."by") OR OLD."staff_id" IS DISTINCT FROM (NEW."staff_id") OR OLD."amount_minor" IS DISTINCT FROM (NEW."amount_minor") OR OLD."at" IS DISTINCT FROM (NEW."at"))',
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;",
                    hash="01b0ad100ca1b474d13039a2737cd39dcccdcc64",
                    operation="UPDATE",
                    pgid="pgtrigger_move_is_final_fda58",
                    table="offers_move",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="move",
            trigger=pgtrigger.compiler.Trigger(
                name="message_is_only_erased",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN ((OLD.message IS DISTINCT FROM NEW.message AND NEW.message::text <> ''))",
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;",
                    hash="edcbdb712daf00af454b01f44a1a483476cfd0c3",
                    operation="UPDATE",
                    pgid="pgtrigger_message_is_only_erased_2ce0c",
                    table="offers_move",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="move",
            trigger=pgtrigger.compiler.Trigger(
                name="moves_are_kept",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot delete rows from % table', TG_TABLE_NAME;",
                    hash="256a3e72228ec3a54c999c650dece98fd08288e9",
                    operation="DELETE",
                    pgid="pgtrigger_moves_are_kept_2de44",
                    table="offers_move",
                    when="BEFORE",
                ),
            ),
        ),
    ]
