from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0010_best_offers_by_currency"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="domain",
            name="domain_international",
        ),
        migrations.AddIndex(
            model_name="domain",
            index=models.Index(
                condition=models.Q(("name", models.F("display_name")), _negated=True),
                fields=["status"],
                include=("id", "display_name", "folded_name"),
                name="domain_international",
            ),
        ),
    ]
