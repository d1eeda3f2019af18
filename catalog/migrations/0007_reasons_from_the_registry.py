from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0006_short_searches_and_similar_names"),
    ]

    operations = [
        migrations.AlterField(
            model_name="domain",
            name="status_reason",
            field=models.TextField(
                choices=[
                    ("not_in_account", "The registrar account does not hold it"),
                    ("frozen", "The registrar cannot move it: it has expired or is on hold"),
                    ("expiring", "It has expired or is about to. Renew it to put it back on sale"),
                    ("changed_registrar", "The registry shows that it has moved to another registrar"),
                    ("dropped", "The registry shows that it dropped and was registered again"),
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
        migrations.AlterField(
            model_name="domainchange",
            name="status_reason",
            field=models.TextField(
                choices=[
                    ("not_in_account", "The registrar account does not hold it"),
                    ("frozen", "The registrar cannot move it: it has expired or is on hold"),
                    ("expiring", "It has expired or is about to. Renew it to put it back on sale"),
                    ("changed_registrar", "The registry shows that it has moved to another registrar"),
                    ("dropped", "The registry shows that it dropped and was registered again"),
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
    ]
