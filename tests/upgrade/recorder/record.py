"""Tell the stories, then write down the database, the world outside, people's secrets and the answers."""

import gzip
import json
import os
import re
import subprocess
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

import time_machine
from cryptography.fernet import Fernet
from django.core import mail
from django.utils import timezone
from orders.catalog.models import Domain
from orders.outbox.models import Job
from orders.outbox.worker import HANDLERS

from config.local.programs import postgres_folder
from fulfillment.models import Transfer
from orders.models import Order, ReviewCase
from orders.reasons import Reason
from orders.states import PaymentStatus, State, TransferStatus
from payments.models import RefundIntent
from tests.upgrade.recorder import answers, people
from tests.upgrade.recorder.sale import Sale
from tests.upgrade.recorder.stories import STORIES

BEGINNING = datetime(2026, 11, 30, 5, tzinfo=UTC)
# Comments, psql's own commands, and session settings, some of which an older server does not know.
NOT_SQL_FOR_ALL = re.compile(r"^(--.*|\\(un)?restrict .*|SET \w+ = .*;)\n+", re.MULTILINE)


def test_record(shop, settings):
    folder = Path(os.environ["UPGRADE_FIXTURES"])
    shop.clock.move_to(BEGINNING)
    analytics = shop.sandbox.analytics
    settings.ANALYTICS_WEBHOOK_URL, settings.ANALYTICS_WEBHOOK_SECRET = (
        analytics.webhook_url,
        analytics.secret,
    )
    settings.ANALYTICS_ENABLED = settings.STAFF_NEED_TOTP = True
    settings.DAILY_RELEASE_CAP, settings.API_RATE = 1000, "10000/min"
    # This account's credentials stay under a key that has since been replaced.
    shop.account("namecom")
    settings.ENCRYPTION_KEYS = [Fernet.generate_key().decode(), *settings.ENCRYPTION_KEYS]

    unfinished = []
    for story in STORIES:
        if rest := story(Sale(shop, story.__name__.replace("_", "-"))):
            next(rest)
            unfinished.append(rest)
        shop.catch_up()
    secrets = people.arrive(shop)
    shop.catch_up()
    for rest in unfinished:
        next(rest, None)
    secrets |= people.arrive_last(shop)
    shop.registry.mend()
    shop.check_health()
    check_that_nothing_is_left_out()

    moment, last_job = timezone.now(), Job.objects.latest("id")
    write(folder / "database.sql.gz", dump(settings.DATA_FOLDER.database_url))
    write(folder / "outside.json.gz", as_json(outside(shop)))
    secrets |= {"secret_key": settings.SECRET_KEY, "encryption_keys": settings.ENCRYPTION_KEYS}
    write(folder / "secrets.json.gz", as_json(secrets))
    with time_machine.travel(moment, tick=False):
        said = {"moment": moment, "pages": answers.pages(secrets), "names": answers.names()}
        said["api"] = answers.api(secrets["tokens"])
    # The asking has made jobs, which are not in the dump.
    Job.objects.filter(pk__gt=last_job.pk).update(due_at=moment + timedelta(days=1))
    write(folder / "answers.json.gz", as_json(said | waiting_messages(shop)))


def check_that_nothing_is_left_out():
    for rows, column, wanted in (
        (Order.objects, "state", State),
        (Order.objects, "payment_status", PaymentStatus),
        (Order.objects, "transfer_status", TransferStatus),
        (Transfer.objects, "stage", Transfer.Stage),
        (Transfer.objects, "proof", Transfer.Proof),
        (Domain.objects, "status", Domain.Status),
        (RefundIntent.objects, "status", RefundIntent.Status),
        (ReviewCase.objects.open(), "reason", Reason),
        (Job.objects.unfinished(), "kind", HANDLERS),
    ):
        missing = set(wanted) - set(rows.values_list(column, flat=True))
        assert not missing, f"No story leaves a row with this {column}: {missing}"


def dump(url):
    options = ["--no-owner", "--no-privileges", "--rows-per-insert=1000"]
    sql = subprocess.check_output([postgres_folder(None) / "pg_dump", *options, url], text=True)
    return NOT_SQL_FOR_ALL.sub("", sql)


def outside(shop):
    stripe, registry = shop.stripe, shop.registry
    return {
        "stripe": [each for kind in list(stripe.state.ledgers) for each in stripe.ledger(kind).values()],
        "session_params": stripe.state.session_params,
        "undelivered": [event.id for event in stripe.undelivered()],
        "registry": [asdict(name) for name in registry.state.names.values()],
        "pushes": {name: books.pushes for name, books in registry.state.books.items() if books.pushes},
    }


def waiting_messages(shop):
    """Who gets mail, and what analytics gets, when the release's own workers do what waits for them."""
    receiver = shop.sandbox.analytics.webhook.raw
    receiver.clear()
    mail.outbox.clear()
    shop.drain("notifications")
    mailed = sorted({address for message in mail.outbox for address in message.to})
    shop.wait(minutes=3)
    exported = sorted(f"{each['type']} {each['data']['domain']}" for each in receiver)
    return {"mailed": mailed, "exported": exported}


def as_json(value):
    return json.dumps(value, indent=1, default=lambda day: day.isoformat())


def write(file, text):
    file.write_bytes(gzip.compress(text.encode()))
