from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("fulfillment", "0006_nameserver_changes_and_dns_checks")]

    operations = [
        migrations.AddField(
            model_name="dnscheck", name="is_about_www", field=models.BooleanField(default=False)
        )
    ]
