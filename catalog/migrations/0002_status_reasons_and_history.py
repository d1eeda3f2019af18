import django.db.models.deletion
import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations, models

# Until now the note said why, and the custody sync put its sentence before the seller's own words.
GIVE_REASONS = """
    WITH by_sync (reason, sentence) AS (VALUES
        ('not_in_account', 'The registrar account does not hold it.'),
        ('frozen', 'The registrar cannot move it: it has expired or is on hold.'),
        ('expiring', 'It has expired or is about to. Renew it to put it back on sale.')
    ), off_sale AS (
        SELECT d.id, s.sentence, CASE
            WHEN o.livemode THEN 'sold_here'
            WHEN NOT o.livemode THEN 'sold_in_test'
            WHEN d.status = 'sold' THEN 'sold_elsewhere'
            WHEN s.reason IS NOT NULL THEN s.reason
            WHEN d.status_note LIKE 'Paid for by %, which has no order.' THEN 'unknown_payment'
            WHEN d.status_note ~ '^(Order|Payment) .* the backup' THEN 'restored'
            WHEN d.status_note ~ '^The name (is no longer in|has expired, or|is now at another|has a new registration)' THEN 'hand_over_failed'
            ELSE 'by_staff' END AS reason
        FROM catalog_domain d
        LEFT JOIN orders_order o ON o.domain_id = d.id AND o.fulfilled_at IS NOT NULL
        LEFT JOIN by_sync s ON d.status = 'withheld' AND starts_with(d.status_note, s.sentence)
        WHERE d.status IN ('withheld', 'sold')
    )
    UPDATE catalog_domain SET status_reason = reason,
        status_note = coalesce(ltrim(substr(status_note, length(sentence) + 1)), status_note)
    FROM off_sale WHERE off_sale.id = catalog_domain.id
"""


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0001_initial"),
        ("orders", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="DomainChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
                ("actor", models.TextField()),
                (
                    "old_status",
                    models.TextField(
                        choices=[
                            ("listed", "Listed"),
                            ("unlisted", "Unlisted"),
                            ("withheld", "Withheld"),
                            ("sold", "Sold"),
                        ]
                    ),
                ),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("listed", "Listed"),
                            ("unlisted", "Unlisted"),
                            ("withheld", "Withheld"),
                            ("sold", "Sold"),
                        ]
                    ),
                ),
                (
                    "status_reason",
                    models.TextField(
                        choices=[
                            ("not_in_account", "The registrar account does not hold it"),
                            ("frozen", "The registrar cannot move it: it has expired or is on hold"),
                            ("expiring", "It has expired or is about to. Renew it to put it back on sale"),
                            ("hand_over_failed", "A hand-over found it gone, expired or frozen"),
                            ("unknown_payment", "A payment that has no order is for this name"),
                            ("restored", "It may have been sold after the backup was taken"),
                            ("by_staff", "Withheld by staff"),
                            ("sold_here", "Handed over by this shop"),
                            ("sold_in_test", "Bought with a test card"),
                            ("sold_elsewhere", "Sold elsewhere"),
                        ]
                    ),
                ),
                ("old_price_minor", models.BigIntegerField(null=True)),
                ("old_currency", models.TextField()),
                ("price_minor", models.BigIntegerField(null=True)),
                ("currency", models.TextField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="domain",
            name="status_reason",
            field=models.TextField(
                choices=[
                    ("not_in_account", "The registrar account does not hold it"),
                    ("frozen", "The registrar cannot move it: it has expired or is on hold"),
                    ("expiring", "It has expired or is about to. Renew it to put it back on sale"),
                    ("hand_over_failed", "A hand-over found it gone, expired or frozen"),
                    ("unknown_payment", "A payment that has no order is for this name"),
                    ("restored", "It may have been sold after the backup was taken"),
                    ("by_staff", "Withheld by staff"),
                    ("sold_here", "Handed over by this shop"),
                    ("sold_in_test", "Bought with a test card"),
                    ("sold_elsewhere", "Sold elsewhere"),
                ],
                db_default="",
                default="",
                editable=False,
                verbose_name="why",
            ),
        ),
        migrations.RunSQL(GIVE_REASONS),
        pgtrigger.migrations.AddTrigger(
            model_name="domain",
            trigger=pgtrigger.compiler.Trigger(
                name="changes_are_recorded",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="\n    INSERT INTO catalog_domainchange (\n        domain_id, at, actor, old_status, status, status_reason,\n        old_price_minor, old_currency, price_minor, currency\n    )\n    SELECT id, coalesce(nullif(current_setting('domainseal.at', true), '')::timestamptz, now()),\n        coalesce(current_setting('domainseal.actor', true), ''), was.status, is_now.status,\n        is_now.status_reason, was.price_minor, was.currency, is_now.price_minor, is_now.currency\n    FROM was JOIN is_now USING (id)\n    WHERE (was.status, was.status_reason, was.price_minor, was.currency)\n        IS DISTINCT FROM (is_now.status, is_now.status_reason, is_now.price_minor, is_now.currency);\n    RETURN NULL;\n",
                    hash="cd09aee7ab2cca4a8a4e967b8fe1a82292e16528",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_changes_are_recorded_48b3a",
                    referencing="REFERENCING OLD TABLE AS was  NEW TABLE AS is_now ",
                    table="catalog_domain",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddField(
            model_name="domainchange",
            name="domain",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="changes", to="catalog.domain"
            ),
        ),
    ]
