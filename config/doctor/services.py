"""Everything but Stripe: mail, workers, registrars, marketplaces and the owner."""

import time
from collections.abc import Iterator
from datetime import timedelta
from uuid import uuid4

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Min
from django.utils import timezone
from kombu.exceptions import OperationalError
from redis import Redis, RedisError

from catalog.models import RegistrarAccount
from config import stored_secrets
from config.celery import app
from config.doctor.findings import START_WORKERS, Finding, Level
from core.outbox.errors import Outage
from core.outbox.models import Job
from core.outbox.queues import Queue
from core.smtp import MailRefused
from fulfillment.custody.accounts import check_connection
from fulfillment.marketplaces import accounts as markets
from fulfillment.marketplaces.admin.wording import failure
from fulfillment.registrars.base import NotEligible, RegistrarError
from orders import mail
from seller.settings import shop_settings

LONGEST_WAIT = timedelta(minutes=2)
PROBE_SECONDS = 3


def mail_server() -> Iterator[Finding]:
    """It sends a whole message, since some servers judge the sender only once they have it."""
    remedy = "Set EMAIL_URL, like smtp+tls://user:password@host:587"
    if ".smtp." not in settings.EMAIL_BACKEND:
        yield Finding(Level.WARNING, "Mail is not sent to anyone.", remedy)
        return
    server, sender = f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT}", shop_settings().email
    try:
        mail.send("mail/staff/trial.txt", {}, [sender], f"trial:{uuid4()}")
    except MailRefused as refusal:
        remedy = f"Have the server accept {sender}, or change the contact address under Settings."
        yield Finding(Level.FAILED, f"{server}: {refusal}", remedy)
    except Outage as outage:
        yield Finding(Level.FAILED, f"{server}: {outage}", remedy)
    else:
        yield Finding(
            Level.OK, f"{server} took a message from {sender} to that address. See that it arrives."
        )


def workers() -> Iterator[Finding]:
    try:
        unheard = _queues_without_a_worker()
    except (RedisError, OperationalError) as error:
        yield Finding(Level.FAILED, f"Redis failed: {error}", "Start Redis, or correct REDIS_URL.")
        return
    if unheard:
        yield Finding(Level.FAILED, f"No worker takes messages for: {', '.join(unheard)}.", START_WORKERS)
    else:
        yield Finding(Level.OK, "Every queue has a worker.")


def backlog() -> Iterator[Finding]:
    oldest = Job.objects.due().aggregate(at=Min("due_at"))["at"]
    waited = timezone.now() - oldest if oldest else timedelta()
    if waited > LONGEST_WAIT:
        yield Finding(
            Level.FAILED, f"Work has been due for {waited // timedelta(minutes=1)} minutes.", START_WORKERS
        )
    else:
        yield Finding(Level.OK, "No work is late.")


def _queues_without_a_worker() -> list[str]:
    for queue in Queue:
        app.send_task("outbox.wake_due", queue=queue.value, expires=PROBE_SECONDS)
    deadline = time.monotonic() + PROBE_SECONDS
    with Redis.from_url(settings.REDIS_URL, socket_timeout=PROBE_SECONDS) as redis:
        while (
            unheard := [str(queue) for queue in Queue if redis.llen(queue)]
        ) and time.monotonic() < deadline:
            time.sleep(0.1)
    return unheard


def encryption_keys() -> Iterator[Finding]:
    if unreadable := stored_secrets.unreadable():
        found = f"No key decrypts {len(unreadable)} stored secrets, such as that of {unreadable[0]}."
        yield Finding(Level.FAILED, found, "Add the earlier key to the end of DOMAINSEAL_ENCRYPTION_KEYS.")
    else:
        yield Finding(Level.OK, "The keys decrypt every stored secret.")


def registrars() -> Iterator[Finding]:
    accounts = RegistrarAccount.objects.all()
    if not accounts:
        yield Finding(Level.OK, "No account is connected, so staff hand every name over.")
    for account in accounts:
        try:
            check_connection(account)
        except NotEligible as problem:
            remedy = "Ask the registrar for access to its API, or hand these names over by hand."
            yield Finding(Level.FAILED, f"{account}: {problem}", remedy)
        except RegistrarError as problem:
            remedy = "Correct its credentials in the admin, under Registrar accounts."
            yield Finding(Level.FAILED, f"{account}: {problem}", remedy)
        else:
            yield Finding(Level.OK, f"{account} answers.")


def marketplaces() -> Iterator[Finding]:
    connected = markets.connected()
    if not connected:
        yield Finding(Level.OK, "None is connected, so staff take sold names off any that you use.")
    elif not markets.may_call():
        yield Finding(Level.WARNING, "None was checked, since a shop in test mode calls no marketplace.")
        return
    for marketplace in connected:
        try:
            market = markets.connect(marketplace)
            market.page()
            market.sales(timezone.now() - timedelta(days=1))
        except RegistrarError as error:
            remedy = "Enter its credentials again in the admin, under Marketplaces."
            yield Finding(Level.FAILED, f"{marketplace}: {failure(error.problem)}", remedy)
        else:
            yield Finding(Level.OK, f"{marketplace} answers.")


def owner() -> Iterator[Finding]:
    if User.objects.filter(is_superuser=True, is_active=True).exists():
        yield Finding(Level.OK, "The shop has an owner.")
    else:
        yield Finding(Level.WARNING, "The shop has no owner yet.", "Run: domainseal create_owner YOUR_EMAIL")
