from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("fulfillment", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="transfer",
            name="recalled_code",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddField(
            model_name="transfer",
            name="unanswered_since",
            field=models.DateTimeField(null=True),
        ),
    ]
