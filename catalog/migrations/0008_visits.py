import django.db.models.deletion
from django.db import migrations, models

EVERY_NAME_HAS_TOTALS = """
    CREATE FUNCTION catalog_add_interest() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        INSERT INTO catalog_interest (domain_id) SELECT id FROM added;
        RETURN NULL;
    END $$;
    CREATE FUNCTION catalog_drop_interest() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        DELETE FROM catalog_interest WHERE domain_id IN (SELECT id FROM gone);
        DELETE FROM catalog_dailyvisits WHERE domain_id IN (SELECT id FROM gone);
        RETURN NULL;
    END $$;
    -- One for each statement, where a foreign key would check each row of an import.
    CREATE TRIGGER add_interest AFTER INSERT ON catalog_domain REFERENCING NEW TABLE AS added
        FOR EACH STATEMENT EXECUTE FUNCTION catalog_add_interest();
    CREATE TRIGGER drop_interest AFTER DELETE ON catalog_domain REFERENCING OLD TABLE AS gone
        FOR EACH STATEMENT EXECUTE FUNCTION catalog_drop_interest();
    INSERT INTO catalog_interest (domain_id) SELECT id FROM catalog_domain;
    ANALYZE catalog_interest;
"""


class Migration(migrations.Migration):
    dependencies = [("catalog", "0007_reasons_from_the_registry")]

    operations = [
        migrations.CreateModel(
            name="Interest",
            fields=[
                (
                    "domain",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="interest",
                        serialize=False,
                        to="catalog.domain",
                    ),
                ),
                ("visits", models.BigIntegerField(db_default=0)),
                ("offers", models.BigIntegerField(db_default=0)),
                ("best_offer_minor", models.BigIntegerField(db_default=0)),
                ("best_offer_currency", models.TextField(db_default="")),
            ],
            options={
                "default_permissions": (),
                "indexes": [
                    models.Index(fields=["visits", "domain"], name="interest_by_visits"),
                    models.Index(fields=["offers", "domain"], name="interest_by_offers"),
                    models.Index(fields=["best_offer_minor", "domain"], name="interest_by_best_offer"),
                ],
            },
        ),
        migrations.CreateModel(
            name="DailyVisits",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "domain",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="catalog.domain",
                    ),
                ),
                ("day", models.DateField()),
                ("visits", models.BigIntegerField()),
            ],
            options={
                "default_permissions": (),
                "constraints": [models.UniqueConstraint(fields=("domain", "day"), name="one_count_a_day")],
            },
        ),
        migrations.RunSQL(
            [EVERY_NAME_HAS_TOTALS], "DROP FUNCTION catalog_add_interest, catalog_drop_interest CASCADE"
        ),
        migrations.RemoveIndex(model_name="domain", name="domain_by_expiry"),
        migrations.AddIndex(
            model_name="domain", index=models.Index(fields=["expires_on", "id"], name="domain_expiring")
        ),
    ]
