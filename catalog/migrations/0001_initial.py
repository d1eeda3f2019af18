import django.contrib.postgres.indexes
import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.contrib.postgres.operations import TrigramExtension
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        TrigramExtension(),
        migrations.CreateModel(
            name="RegistrarAccount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.SlugField(unique=True, verbose_name="name")),
                ("registrar", models.CharField(max_length=40, verbose_name="registrar")),
                ("live", models.BooleanField(default=False, verbose_name="live")),
                ("encrypted_credentials", models.TextField(blank=True, editable=False)),
                ("synced_at", models.DateTimeField(blank=True, null=True, verbose_name="last synced")),
                ("sync_error", models.TextField(blank=True, verbose_name="sync error")),
            ],
            options={
                "verbose_name": "registrar account",
                "verbose_name_plural": "registrar accounts",
                "ordering": ("name",),
            },
        ),
        migrations.CreateModel(
            name="DiscountCode",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "code",
                    models.CharField(
                        max_length=40,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[A-Za-z0-9_-]+\\Z", "Use Latin letters, digits, - and _."
                            )
                        ],
                        verbose_name="code",
                    ),
                ),
                (
                    "percent_off",
                    models.PositiveSmallIntegerField(blank=True, null=True, verbose_name="percent off"),
                ),
                (
                    "amount_off_minor",
                    models.BigIntegerField(blank=True, null=True, verbose_name="amount off in minor units"),
                ),
                ("currency", models.CharField(blank=True, max_length=3, verbose_name="currency")),
                ("starts_at", models.DateTimeField(blank=True, null=True, verbose_name="starts")),
                ("ends_at", models.DateTimeField(blank=True, null=True, verbose_name="ends")),
                (
                    "max_uses",
                    models.PositiveIntegerField(
                        blank=True, help_text="Leave empty for no limit.", null=True, verbose_name="use limit"
                    ),
                ),
                ("active", models.BooleanField(default=True, verbose_name="active")),
            ],
            options={
                "verbose_name": "discount code",
                "verbose_name_plural": "discount codes",
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("code", django.db.models.functions.text.Upper("code"))),
                        name="discount_code_upper_case",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(
                                ("amount_off_minor", None),
                                ("percent_off__isnull", False),
                                ("percent_off__range", (1, 99)),
                            ),
                            models.Q(
                                ("amount_off_minor__gt", 0),
                                ("amount_off_minor__isnull", False),
                                ("currency__regex", "^[A-Z]{3}$"),
                                ("percent_off", None),
                            ),
                            _connector="OR",
                        ),
                        name="discount_percent_or_amount",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("starts_at", None),
                            ("ends_at", None),
                            ("ends_at__gt", models.F("starts_at")),
                            _connector="OR",
                        ),
                        name="discount_ends_after_start",
                        violation_error_message="The end must come after the start.",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("file_name", models.CharField(max_length=255)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("plan", models.BinaryField()),
                (
                    "uploaded_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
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
            name="Domain",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(db_collation="C", max_length=253, verbose_name="name")),
                ("display_name", models.CharField(editable=False, max_length=253, verbose_name="shown as")),
                (
                    "ending",
                    models.CharField(db_collation="C", editable=False, max_length=253, verbose_name="ending"),
                ),
                ("length", models.PositiveSmallIntegerField(editable=False, verbose_name="length")),
                (
                    "price_minor",
                    models.BigIntegerField(blank=True, null=True, verbose_name="price in minor units"),
                ),
                (
                    "currency",
                    models.CharField(blank=True, db_collation="C", max_length=3, verbose_name="currency"),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("listed", "Listed"),
                            ("unlisted", "Unlisted"),
                            ("withheld", "Withheld"),
                            ("sold", "Sold"),
                        ],
                        default="listed",
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                ("status_note", models.TextField(blank=True, max_length=5000, verbose_name="status note")),
                (
                    "hidden",
                    models.BooleanField(
                        db_default=False, default=False, editable=False, verbose_name="stays unlisted"
                    ),
                ),
                ("description", models.TextField(blank=True, max_length=5000, verbose_name="description")),
                (
                    "registrar",
                    models.CharField(
                        blank=True,
                        help_text="Where a name delivered manually is held.",
                        max_length=200,
                        verbose_name="registrar",
                    ),
                ),
                ("expires_on", models.DateField(blank=True, null=True, verbose_name="expires on")),
                (
                    "transfer_locked_until",
                    models.DateField(blank=True, null=True, verbose_name="transfer locked until"),
                ),
                (
                    "created_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, editable=False, verbose_name="added"
                    ),
                ),
                (
                    "account",
                    models.ForeignKey(
                        blank=True,
                        help_text="The nightly sync fills this in. With none, staff hand the name over.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="domains",
                        to="catalog.registraraccount",
                        verbose_name="registrar account",
                    ),
                ),
            ],
            options={
                "verbose_name": "domain",
                "verbose_name_plural": "domains",
                "indexes": [
                    django.contrib.postgres.indexes.GinIndex(
                        fields=["display_name"], name="domain_trigrams", opclasses=["gin_trgm_ops"]
                    ),
                    models.Index(
                        condition=models.Q(("name", models.F("display_name")), _negated=True),
                        fields=["status"],
                        name="domain_international",
                    ),
                    models.Index(fields=["status", "ending", "name"], name="domain_by_ending"),
                    models.Index(fields=["length", "name"], name="domain_by_length"),
                    models.Index(
                        condition=models.Q(("expires_on__isnull", False)),
                        fields=["expires_on"],
                        name="domain_by_expiry",
                    ),
                    models.Index(
                        fields=["status", "-currency", "price_minor", "name"], name="domain_cheapest"
                    ),
                    models.Index(
                        fields=["status", "-currency", "-price_minor", "name"], name="domain_dearest"
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("name",), name="domain_name_unique"),
                    models.CheckConstraint(
                        condition=models.Q(("name__regex", "^[a-z0-9-]+\\.[a-z0-9.-]+$")),
                        name="domain_name_is_a_label",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("status__in", ["listed", "unlisted", "withheld", "sold"])),
                        name="domain_status_known",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("currency", ""), ("price_minor__isnull", True)),
                            models.Q(
                                ("currency__regex", "^[A-Z]{3}$"),
                                ("price_minor__gt", 0),
                                ("price_minor__isnull", False),
                            ),
                            _connector="OR",
                        ),
                        name="domain_price_whole_or_absent",
                    ),
                ],
            },
        ),
    ]
