import django.contrib.postgres.fields
import django.contrib.postgres.indexes
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0004_transfer_protection"),
    ]

    operations = [
        migrations.AddField(
            model_name="domain",
            name="bought_on",
            field=models.DateField(blank=True, null=True, verbose_name="bought on"),
        ),
        migrations.AddField(
            model_name="domain",
            name="categories",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(),
                blank=True,
                db_default=[],
                default=list,
                size=None,
                verbose_name="categories",
            ),
        ),
        migrations.AddField(
            model_name="domain",
            name="commission_minor",
            field=models.BigIntegerField(blank=True, null=True, verbose_name="commission"),
        ),
        migrations.AddField(
            model_name="domain",
            name="cost_currency",
            field=models.CharField(
                blank=True, db_default="", default="", max_length=3, verbose_name="currency of the cost"
            ),
        ),
        migrations.AddField(
            model_name="domain",
            name="cost_minor",
            field=models.BigIntegerField(blank=True, null=True, verbose_name="cost"),
        ),
        migrations.AddField(
            model_name="domain",
            name="featured",
            field=models.BooleanField(db_default=False, default=False, verbose_name="featured"),
        ),
        migrations.AddField(
            model_name="domain",
            name="floor_minor",
            field=models.BigIntegerField(blank=True, null=True, verbose_name="floor"),
        ),
        migrations.AddField(
            model_name="domain",
            name="min_offer_minor",
            field=models.BigIntegerField(blank=True, null=True, verbose_name="minimum offer"),
        ),
        migrations.AddField(
            model_name="domain",
            name="offer_currency",
            field=models.CharField(
                blank=True, db_default="", default="", max_length=3, verbose_name="currency of offers"
            ),
        ),
        migrations.AddField(
            model_name="domain",
            name="sale_currency",
            field=models.CharField(
                blank=True, db_default="", default="", max_length=3, verbose_name="currency of the sale"
            ),
        ),
        migrations.AddField(
            model_name="domain",
            name="sale_price_minor",
            field=models.BigIntegerField(blank=True, null=True, verbose_name="sold for"),
        ),
        migrations.AddField(
            model_name="domain",
            name="sold_on",
            field=models.DateField(blank=True, null=True, verbose_name="sold on"),
        ),
        migrations.AddField(
            model_name="domain",
            name="venue",
            field=models.CharField(
                blank=True, db_default="", default="", max_length=200, verbose_name="venue"
            ),
        ),
        migrations.AddIndex(
            model_name="domain",
            index=models.Index(
                condition=models.Q(("featured", True)), fields=["status", "name"], name="domain_featured"
            ),
        ),
        migrations.AddIndex(
            model_name="domain",
            index=django.contrib.postgres.indexes.GinIndex(fields=["categories"], name="domain_categories"),
        ),
        migrations.AddIndex(
            model_name="domain",
            index=models.Index(
                models.F("status"),
                models.F("categories__0"),
                condition=models.Q(("categories__0__isnull", False)),
                name="domain_category_1",
            ),
        ),
        migrations.AddIndex(
            model_name="domain",
            index=models.Index(
                models.F("status"),
                models.F("categories__1"),
                condition=models.Q(("categories__1__isnull", False)),
                name="domain_category_2",
            ),
        ),
        migrations.AddIndex(
            model_name="domain",
            index=models.Index(
                models.F("status"),
                models.F("categories__2"),
                condition=models.Q(("categories__2__isnull", False)),
                name="domain_category_3",
            ),
        ),
        migrations.AddIndex(
            model_name="domain",
            index=models.Index(
                models.F("status"),
                models.F("categories__3"),
                condition=models.Q(("categories__3__isnull", False)),
                name="domain_category_4",
            ),
        ),
        migrations.AddIndex(
            model_name="domain",
            index=models.Index(
                models.F("status"),
                models.F("categories__4"),
                condition=models.Q(("categories__4__isnull", False)),
                name="domain_category_5",
            ),
        ),
        migrations.AddIndex(
            model_name="domain",
            index=models.Index(
                condition=models.Q(("registrar__gt", "")), fields=["registrar"], name="domain_by_registrar"
            ),
        ),
        migrations.AddIndex(
            model_name="domain",
            index=models.Index(
                condition=models.Q(("sold_on__isnull", False)), fields=["sold_on"], name="domain_by_sale"
            ),
        ),
        migrations.AddConstraint(
            model_name="domain",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("min_offer_minor__gt", 0),
                    ("min_offer_minor__lte", models.F("floor_minor")),
                    ("min_offer_minor__lte", models.F("price_minor")),
                    ("floor_minor__gt", 0),
                    ("floor_minor__lte", models.F("price_minor")),
                ),
                name="domain_offer_limits_in_order",
            ),
        ),
        migrations.AddConstraint(
            model_name="domain",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("floor_minor", None), ("min_offer_minor", None), ("offer_currency", "")),
                    models.Q(
                        models.Q(("floor_minor", None), ("min_offer_minor", None), _negated=True),
                        models.Q(("offer_currency", ""), _negated=True),
                        models.Q(("currency", ""), ("currency", models.F("offer_currency")), _connector="OR"),
                    ),
                    _connector="OR",
                ),
                name="domain_offer_limits_have_currency",
            ),
        ),
        migrations.AddConstraint(
            model_name="domain",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(
                        ("cost_currency__regex", "^[A-Z]{3}$"),
                        ("cost_minor__gte", 0),
                        ("cost_minor__isnull", False),
                    ),
                    models.Q(("cost_currency", ""), ("cost_minor__isnull", True)),
                    _connector="OR",
                ),
                name="domain_cost_whole_or_absent",
            ),
        ),
        migrations.AddConstraint(
            model_name="domain",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(
                        ("sale_currency__regex", "^[A-Z]{3}$"),
                        ("sale_price_minor__gte", 0),
                        ("sale_price_minor__isnull", False),
                    ),
                    models.Q(("sale_currency", ""), ("sale_price_minor__isnull", True)),
                    _connector="OR",
                ),
                name="domain_sale_whole_or_absent",
            ),
        ),
    ]
