import django.contrib.postgres.indexes
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0005_window_costs_and_offer_limits"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="domain",
            index=django.contrib.postgres.indexes.GinIndex(
                models.Func(models.F("folded_name"), template="string_to_array(%(expressions)s, NULL)"),
                name="domain_letters",
            ),
        ),
        migrations.AddIndex(
            model_name="domain",
            index=models.Index(
                models.Func(models.F("name"), template="reverse(split_part(%(expressions)s, '.', 1))"),
                condition=models.Q(("status", "listed")),
                name="domain_backwards",
            ),
        ),
    ]
