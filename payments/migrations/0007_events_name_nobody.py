import json

from django.db import migrations

from payments.stripe.webhooks.redaction import redacted

BATCH = 500


def redact_bodies(apps, schema_editor):
    Event = apps.get_model("payments", "Event")
    last = ""
    while events := list(Event.objects.exclude(body="").filter(pk__gt=last).order_by("pk")[:BATCH]):
        for event in events:
            event.body = redacted(json.loads(event.body))
        Event.objects.bulk_update(events, ["body"])
        last = events[-1].pk


class Migration(migrations.Migration):
    dependencies = [("payments", "0006_attempts_hold_no_address")]

    operations = [migrations.RunPython(redact_bodies, migrations.RunPython.noop)]
