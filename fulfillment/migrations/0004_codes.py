from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("fulfillment", "0003_busy_registrar_and_buyers_action"),
    ]

    operations = [
        # Each sentence becomes a JSON string, which reconciliation's 0005 turns into a message.
        migrations.RunSQL("UPDATE fulfillment_step SET detail = to_jsonb(detail)::text"),
        migrations.AlterField(
            model_name="step",
            name="detail",
            field=models.JSONField(default=dict),
        ),
    ]
