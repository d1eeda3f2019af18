from django.db import migrations, models

import orders.models.case


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0005_language_and_erasable_buyer"),
    ]

    operations = [
        migrations.AlterField(
            model_name="reviewcase",
            name="reason",
            field=models.TextField(choices=orders.models.case.reasons),
        ),
        migrations.AlterField(
            model_name="reviewcase",
            name="resolution",
            field=models.TextField(choices=orders.models.case.resolutions, default=""),
        ),
    ]
