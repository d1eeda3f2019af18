import django.db.models.deletion
import django.utils.timezone
import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
        ("orders", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Transfer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("automatic", models.BooleanField()),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "stage",
                    models.TextField(
                        choices=[
                            ("destination", "Waiting for the buyer to say where"),
                            ("preparing", "Preparing"),
                            ("ready", "Code ready"),
                            ("pushing", "Sending the push"),
                            ("released", "Released to the buyer"),
                            ("complete", "Complete"),
                            ("withdrawing", "Being taken back"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="destination",
                    ),
                ),
                ("stage_since", models.DateTimeField(default=django.utils.timezone.now)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("holder", models.TextField(default="")),
                ("destination", models.TextField(default="")),
                ("recipient", models.TextField(default="")),
                (
                    "way",
                    models.TextField(
                        choices=[("code", "Transfer code"), ("push", "Push to an account")], default=""
                    ),
                ),
                ("snapshot", models.JSONField(null=True)),
                ("encrypted_code", models.TextField(default="")),
                ("code_expires_at", models.DateTimeField(null=True)),
                ("exposed_at", models.DateTimeField(null=True)),
                ("clearance_until", models.DateTimeField(null=True)),
                ("move_pending", models.BooleanField(default=False)),
                ("claimed_at", models.DateTimeField(null=True)),
                ("claim_doubted_at", models.DateTimeField(null=True)),
                (
                    "proof",
                    models.TextField(
                        choices=[
                            ("rdap", "The registry's public record shows the name at the buyer's registrar"),
                            ("registrar", "The registrar shows that the push was accepted"),
                            ("buyer", "The buyer confirmed having the name"),
                            ("staff", "The seller's staff confirmed the transfer"),
                        ],
                        default="",
                    ),
                ),
                ("proof_detail", models.JSONField(default=dict)),
                (
                    "account",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="transfers",
                        to="catalog.registraraccount",
                    ),
                ),
                (
                    "order",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="transfer",
                        to="orders.order",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "action",
                    models.TextField(choices=[("unlock", "Unlock"), ("lock", "Lock"), ("push", "Push")]),
                ),
                ("revision", models.PositiveIntegerField()),
                ("intended_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "outcome",
                    models.TextField(
                        choices=[
                            ("pending", "Pending"),
                            ("done", "Done"),
                            ("not_done", "Not Done"),
                            ("refused", "Refused"),
                            ("unknown", "Unknown"),
                            ("ruled_out", "Ruled Out"),
                        ],
                        default="pending",
                    ),
                ),
                ("detail", models.TextField(default="")),
                (
                    "transfer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="steps",
                        to="fulfillment.transfer",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "default_permissions": (),
            },
        ),
        migrations.AddConstraint(
            model_name="transfer",
            constraint=models.CheckConstraint(
                condition=models.Q(("proof", ""), ("stage", "complete"), _negated=True),
                name="complete_needs_proof",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="transfer",
            trigger=pgtrigger.compiler.Trigger(
                name="transfers_are_kept",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot delete rows from % table', TG_TABLE_NAME;",
                    hash="2bc1d28b60e7227ec913df8ef5735efbc94ed6bd",
                    operation="DELETE",
                    pgid="pgtrigger_transfers_are_kept_a5fe9",
                    table="fulfillment_transfer",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="transfer",
            trigger=pgtrigger.compiler.Trigger(
                name="proof_is_final",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (OLD.\"stage\" = 'complete')",
                    func='RAISE EXCEPTION \'pgtrigger: Cannot update of "stage", "proof", "proof_detail" rows from % table\', TG_TABLE_NAME;',
                    hash="809623e0324f51e4b4bbf60f51b1977369bb73ac",
                    operation='UPDATE OF "stage", "proof", "proof_detail"',
                    pgid="pgtrigger_proof_is_final_0b491",
                    table="fulfillment_transfer",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="step",
            constraint=models.UniqueConstraint(
                condition=models.Q(("action", "push"), ("outcome__in", ["pending", "done", "unknown"])),
                fields=("transfer",),
                name="one_push_that_may_count",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="step",
            trigger=pgtrigger.compiler.Trigger(
                name="steps_are_kept",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot delete rows from % table', TG_TABLE_NAME;",
                    hash="1a4cf84434dd35cfc7d7d9d4510249b2f4a13dbf",
                    operation="DELETE",
                    pgid="pgtrigger_steps_are_kept_1882a",
                    table="fulfillment_step",
                    when="BEFORE",
                ),
            ),
        ),
    ]
