import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("payments", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Report",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
            options={
                "verbose_name": "report",
                "verbose_name_plural": "reports",
                "managed": False,
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="Run",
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
                            ("events", "Missed events"),
                            ("recent", "Recent sweep"),
                            ("full", "Full sweep"),
                            ("restore", "Sweep after a restore"),
                        ],
                        verbose_name="kind",
                    ),
                ),
                ("started_by", models.TextField(verbose_name="started by")),
                (
                    "started_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, verbose_name="started"
                    ),
                ),
                ("finished_at", models.DateTimeField(null=True, verbose_name="finished")),
                ("events_since", models.DateTimeField()),
                ("objects_since", models.DateTimeField(null=True)),
                ("stage", models.TextField(verbose_name="stage")),
                ("cursor", models.TextField(default="")),
                ("cursor_created", models.BigIntegerField(null=True)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(default="", verbose_name="error")),
                ("pages", models.PositiveIntegerField(default=0, verbose_name="list calls")),
                ("read", models.PositiveIntegerField(default=0, verbose_name="read")),
                ("repaired", models.PositiveIntegerField(default=0, verbose_name="repaired")),
                ("flagged", models.PositiveIntegerField(default=0, verbose_name="flagged")),
            ],
            options={
                "verbose_name": "reconciliation run",
                "verbose_name_plural": "reconciliation runs",
                "default_permissions": ("view",),
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("finished_at", None)),
                        fields=("kind",),
                        name="one_unfinished_run_per_kind",
                    )
                ],
            },
        ),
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
        ),
        migrations.CreateModel(
            name="Finding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("subject", models.TextField(verbose_name="subject")),
                (
                    "result",
                    models.TextField(
                        choices=[
                            ("repaired", "Repaired"),
                            ("flagged", "Sent to review"),
                            ("not_yet", "Not arrived yet"),
                        ],
                        verbose_name="result",
                    ),
                ),
                ("what", models.TextField(verbose_name="difference")),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="findings",
                        to="reconciliation.run",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(fields=("run", "subject"), name="one_finding_per_subject")
                ],
            },
        ),
        migrations.CreateModel(
            name="Sighting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stripe_id", models.TextField(db_collation="C")),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sightings",
                        to="reconciliation.run",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "constraints": [models.UniqueConstraint(fields=("run", "stripe_id"), name="one_sighting")],
            },
        ),
    ]
