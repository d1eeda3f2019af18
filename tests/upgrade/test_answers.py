"""The API and the export say what the release said of the same records."""

import csv
from collections import Counter

import time_machine
from django.core.management import call_command

from tests.upgrade.people import api_of
from tests.upgrade.recorded import ANSWERS, BUYERS, MOMENT

# Answers that were wrong in the release, each with its value today. CHANGELOG.md must tell users of each.
# A failing test prints the line to add, such as "order called-off > payment_status": "confirmed".
CORRECTED = {}

WORDING = {"next_step", "detail", "rules", "resolution", "status_note"}


def test_the_api_and_the_export_answer_as_the_release_did(shop, capsys):
    call_command("export_domains")
    exported = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    changed = dict(differences(ANSWERS["names"], exported, "export"))
    with time_machine.travel(MOMENT, tick=False):
        for asked in ANSWERS["api"]:
            changed.update(differences(asked["answer"], answer_to(asked), asked["title"]))
    assert changed == CORRECTED, "\n".join(f"{place!r}: {now!r}," for place, now in changed.items())


def answer_to(asked):
    api, path = api_of(asked["who"]), asked["path"]
    if asked["body"] is None:
        answer = api.get(path)
    else:
        answer = api.post(path, asked["body"], "application/json", headers={"Idempotency-Key": asked["key"]})
    return {"status_code": answer.status_code, **answer.json()}


def differences(before, now, place):
    """Each place that differs, with what is there now. A new field is no difference, but a new row is."""
    if isinstance(before, dict) and isinstance(now, dict):
        for field, old in before.items():
            if field not in WORDING or field not in now:
                yield from differences(old, now.get(field, "(gone)"), f"{place} > {field}")
    elif (
        isinstance(before, list) and isinstance(now, list) and all(isinstance(r, dict) for r in before + now)
    ):
        old, new = labelled(before), labelled(now)
        yield from differences(old, new, place)
        yield from ((f"{place} > {label}", "(new)") for label in new if label not in old)
        if [label for label in old if label in new] != [label for label in new if label in old]:
            yield place, "(in another order)"
    elif before != now:
        yield place, now


def labelled(rows):
    """Rows by story, such as "paid-twice 2". Lists are newest first, so they are numbered from the end."""
    seen, found = Counter(), {}
    for row in reversed(rows):
        words = (row.get("domain"), BUYERS.get(row.get("order")), row.get("reason"))
        label = " ".join(filter(None, words)) or row.get("currency", "row")
        seen[label] += 1
        found[label if seen[label] == 1 else f"{label} {seen[label]}"] = row
    return found
