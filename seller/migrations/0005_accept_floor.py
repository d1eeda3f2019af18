from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("seller", "0004_tax_and_invoices"),
    ]

    operations = [
        migrations.AddField(
            model_name="shopsettings",
            name="accept_floor",
            field=models.BooleanField(
                default=False,
                help_text="The shop itself accepts any new offer at or above a name's floor. The name stays on sale until the buyer orders it. Check your floors first, above all imported ones.",
                verbose_name="accept offers at the floor",
            ),
        ),
    ]
