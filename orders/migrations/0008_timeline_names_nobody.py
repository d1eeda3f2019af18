from uuid import uuid4

from django.db import migrations
from django.db.models import Q

from orders.privacy.texts import PERSONAL_KEYS, impersonal

BATCH = 1000


def move_particulars(apps, schema_editor):
    Entry, Particulars = apps.get_model("orders", "TimelineEntry"), apps.get_model("orders", "Particulars")
    has_text = Q(evidence__regex=f'"({"|".join(PERSONAL_KEYS)})": "[^"]')
    candidates = Entry.objects.filter(has_text | Q(role="staff") | Q(actor__startswith="staff")).order_by(
        "pk"
    )
    last = 0
    while entries := list(candidates.filter(pk__gt=last)[:BATCH]):
        last, moved = entries[-1].pk, []
        for entry in entries:
            note = (entry.cause or {}).get("note", "")
            if entry.actor.startswith("staff"):
                note, entry.why = entry.why, ""
            entry.particulars = Particulars(
                id=uuid4(), order_id=entry.order_id, note=note, evidence=entry.evidence
            )
            entry.cause, entry.evidence = impersonal(entry.cause), impersonal(entry.evidence)
            moved.append(entry.particulars)
        Particulars.objects.bulk_create(moved)
        Entry.objects.bulk_update(entries, ["particulars", "cause", "evidence", "why"])


class Migration(migrations.Migration):
    dependencies = [("orders", "0007_erasures_and_particulars")]

    operations = [
        # A table cannot be altered while it has checks that wait.
        migrations.RunSQL(
            "SET CONSTRAINTS ALL IMMEDIATE; ALTER TABLE orders_timelineentry DISABLE TRIGGER USER"
        ),
        migrations.RunPython(move_particulars),
        migrations.RunSQL("ALTER TABLE orders_timelineentry ENABLE TRIGGER USER"),
    ]
