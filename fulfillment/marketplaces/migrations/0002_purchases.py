from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("marketplaces", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="reportedsale",
            name="is_purchase",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
