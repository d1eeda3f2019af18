from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("payments", "0003_stripe_status"),
    ]

    operations = [
        migrations.RenameField(
            model_name="payment",
            old_name="marked_order",
            new_name="metadata_order",
        ),
        migrations.RenameField(model_name="payment", old_name="reading_began_at", new_name="fetch_began_at"),
    ]
