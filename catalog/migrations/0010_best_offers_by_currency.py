from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("catalog", "0009_lease_to_own")]

    operations = [
        migrations.RemoveIndex(model_name="interest", name="interest_by_best_offer"),
        migrations.AddIndex(
            model_name="interest",
            index=models.Index(
                fields=["best_offer_currency", "best_offer_minor", "domain"], name="interest_by_best_offer"
            ),
        ),
    ]
