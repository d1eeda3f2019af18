"""Checks of the set-up. Each says what it found and, if that is wrong, how to mend it."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.core import mail
from django.core.exceptions import ImproperlyConfigured
from django.db.models import Min
from django.utils import timezone
from kombu.exceptions import OperationalError
from redis import Redis, RedisError

from config.celery import app
from fulfillment.accounts import check_connection
from fulfillment.registrars.base import RegistrarError
from orders.catalog.models import RegistrarAccount
from orders.outbox.models import Job
from payments import gateway
from payments.events import EVENT_TYPES
from payments.modes import current_shop, stamp_database
from payments.records import Json

LONGEST_WAIT = timedelta(minutes=2)
PROBE_SECONDS = 3
START_WORKERS = "Start or restart `domainseal serve`, with its workers and beat."
STRIPE_ERRORS = (gateway.StripeUnavailable, gateway.StripeRefused)

LISTS_READ: dict[str, Callable[[], object]] = {
    "checkout.sessions": lambda: gateway.SESSIONS.page({"limit": 1}),
    "payment_intents": lambda: gateway.PAYMENT_INTENTS.page({"limit": 1}),
    "refunds": lambda: gateway.REFUNDS.page({"limit": 1}),
    "disputes": lambda: gateway.DISPUTES.page({"limit": 1}),
    "radar.early_fraud_warnings": lambda: gateway.FRAUD_WARNINGS.page({"limit": 1}),
    "reviews": lambda: gateway.REVIEWS.page({"limit": 1}),
    "events": lambda: gateway.EVENTS.page({"limit": 1}),
}


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "FAILED"


@dataclass(frozen=True)
class Finding:
    level: Level
    found: str
    remedy: str = ""


def stripe_key() -> Iterator[Finding]:
    remedy = "Set STRIPE_SECRET_KEY to a secret key of the shop's account, from Stripe's dashboard."
    if not settings.STRIPE_SECRET_KEY:
        yield Finding(Level.FAILED, "No key is set.", remedy)
        return
    try:
        stamp_database()
        gateway.account_id()  # a key that the database knows may have been revoked since
    except (ImproperlyConfigured, *STRIPE_ERRORS) as error:
        yield Finding(Level.FAILED, str(error), remedy)
    else:
        mode = "live" if settings.LIVE else "test"
        yield Finding(
            Level.OK, f"Account {current_shop().stripe_account} in {mode} mode, as the database is."
        )


def permissions() -> Iterator[Finding]:
    """A restricted key that lacks one of these would take payments, and then release nothing."""
    if not settings.STRIPE_SECRET_KEY:
        return
    unreadable = []
    for resource, read in LISTS_READ.items():
        try:
            read()
        except STRIPE_ERRORS as error:
            unreadable.append(f"{resource}: {error}")
    if unreadable:
        yield Finding(Level.FAILED, " ".join(unreadable), "Let the key read these, or use a secret key.")
    else:
        yield Finding(Level.OK, "The key can read all that the shop reads.")


def webhook() -> Iterator[Finding]:
    url = f"{settings.SITE_URL}/webhooks/stripe/"
    if not settings.STRIPE_WEBHOOK_SECRETS:
        yield Finding(
            Level.FAILED, "No signing secret is set.", "Set STRIPE_WEBHOOK_SECRET to the endpoint's."
        )
    if not settings.STRIPE_SECRET_KEY:
        return
    try:
        endpoints = [each for each in gateway.webhook_endpoints() if each["url"] == url]
    except STRIPE_ERRORS as error:
        yield Finding(
            Level.FAILED, f"Endpoints cannot be listed. {error}", "Let the key read webhook endpoints."
        )
        return
    enabled = [each for each in endpoints if each["status"] == "enabled"]
    if enabled:
        yield from _endpoint(enabled[0])
    elif endpoints:
        yield Finding(Level.FAILED, f"The endpoint {url} is disabled.", "Enable it in Stripe's dashboard.")
    elif urlsplit(url).hostname in ("127.0.0.1", "localhost") and not settings.LIVE:
        yield Finding(Level.WARNING, f"Stripe cannot reach {url}.", f"Run: stripe listen --forward-to {url}")
    else:
        remedy = f"Add it with API version {gateway.API_VERSION} and these events: {', '.join(EVENT_TYPES)}"
        yield Finding(Level.FAILED, f"Stripe has no endpoint at exactly {url}", remedy)


def _endpoint(endpoint: Json) -> Iterator[Finding]:
    sent = endpoint["enabled_events"]
    if missing := [kind for kind in EVENT_TYPES if kind not in sent and "*" not in sent]:
        yield Finding(Level.FAILED, "The endpoint lacks events.", f"Add to it: {', '.join(missing)}")
    else:
        yield Finding(Level.OK, f"{endpoint['url']} gets every event that the shop needs.")
    if (version := endpoint.get("api_version")) != gateway.API_VERSION:
        found = f"The endpoint's API version is {version or 'the default of the account'}."
        yield Finding(Level.WARNING, found, f"Replace it with one of version {gateway.API_VERSION}.")


def mail_server() -> Iterator[Finding]:
    remedy = "Set EMAIL_URL, like smtp+tls://user:password@host:587"
    if ".smtp." not in settings.EMAIL_BACKEND:
        yield Finding(Level.WARNING, "Mail is not sent to anyone.", remedy)
        return
    server = f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT}"
    try:
        with mail.get_connection():
            pass
    except OSError as error:
        yield Finding(Level.FAILED, f"{server} failed: {error}", remedy)
    else:
        yield Finding(Level.OK, f"{server} accepts our connection.")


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
    for queue in settings.QUEUES:
        app.send_task("outbox.wake_due", queue=queue, expires=PROBE_SECONDS)
    deadline = time.monotonic() + PROBE_SECONDS
    with Redis.from_url(settings.REDIS_URL, socket_timeout=PROBE_SECONDS) as redis:
        while (unheard := list(filter(redis.llen, settings.QUEUES))) and time.monotonic() < deadline:
            time.sleep(0.1)
    return unheard


def registrars() -> Iterator[Finding]:
    accounts = RegistrarAccount.objects.all()
    if not accounts:
        yield Finding(Level.OK, "No account is connected, so staff hand every name over.")
    for account in accounts:
        try:
            check_connection(account)
        except RegistrarError as problem:
            remedy = "Correct its credentials in the admin, under Registrar accounts."
            yield Finding(Level.FAILED, f"{account}: {problem}", remedy)
        else:
            yield Finding(Level.OK, f"{account} answers.")


def owner() -> Iterator[Finding]:
    if User.objects.filter(is_superuser=True, is_active=True).exists():
        yield Finding(Level.OK, "The shop has an owner.")
    else:
        yield Finding(Level.WARNING, "The shop has no owner yet.", "Run: domainseal create_owner YOUR_EMAIL")


CHECKS: dict[str, Callable[[], Iterator[Finding]]] = {
    "Stripe": stripe_key,
    "Key": permissions,
    "Webhook": webhook,
    "Mail": mail_server,
    "Workers": workers,
    "Backlog": backlog,
    "Registrars": registrars,
    "Owner": owner,
}
