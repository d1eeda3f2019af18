"""What is wrong with the shop right now.

Every admin page asks, so the reads are prepared statements. Through the ORM they took a fifth of its time.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from accounting.payouts.models import MirrorStatus
from core import sql
from core.outbox.models import Job
from core.outbox.queues import Queue
from orders.limits.models import Hit, Limit
from payments.models import Payment, StripeStatus
from payments.stripe.webhooks import counters, endpoint
from payments.stripe.webhooks.counters import Trouble

OLD_WORK = timedelta(minutes=10)
LONG_OUTAGE = timedelta(hours=1)
OLD_SWEEP = timedelta(hours=12)
# Of the last hour's twelve five-minute steps. One burst is more likely a stranger than a wrong secret.
SUSTAINED_STEPS = 3
WEBHOOK_PATIENCE = timedelta(minutes=10)
LATEST_PAYMENTS, TOO_MANY_UNANNOUNCED = 5, 2
RECENT_HIT = timedelta(hours=1)
ORDER_LIMITS = (Limit.UNPAID_ORDERS, Limit.UNPAID_IN_NETWORK, Limit.UNPAID_BY_BANK, Limit.RESERVATIONS)

_OLDEST_DUE = """
    SELECT name, (SELECT min(due_at) FROM outbox_job WHERE finished_at IS NULL AND queue = name)
    FROM unnest(%s::text[]) name
"""
_LONGEST_FAILING = """
    SELECT * FROM outbox_job WHERE finished_at IS NULL AND failing_since < %s ORDER BY failing_since LIMIT 1
"""
_LAST_GOOD_SWEEP = """
    SELECT finished_at FROM reconciliation_run WHERE kind <> 'events' AND finished_at IS NOT NULL
    ORDER BY started_at DESC LIMIT 1
"""
_LATEST_PAYMENTS = f"""
    SELECT source, EXISTS (
        SELECT FROM payments_delivery d JOIN payments_event e ON e.id = d.event_id
        WHERE e.payment_id = p.payment_id
    )
    FROM payments_payment p
    WHERE recorded_at BETWEEN %s AND %s AND provider = 'stripe' AND order_id IS NOT NULL
    ORDER BY recorded_at DESC LIMIT {LATEST_PAYMENTS}
"""  # noqa: S608
_RESTORE_PAUSE_AND_FIRST_ORDER = """
    SELECT EXISTS (SELECT FROM reconciliation_run WHERE kind = 'restore' AND finished_at IS NULL),
        EXISTS (SELECT FROM orders_shop WHERE releases_paused), (SELECT min(created_at) FROM orders_order)
"""
_HITS = 'SELECT "limit", subject FROM limits_hit WHERE at > %s ORDER BY "limit"'


@dataclass(frozen=True)
class Alert:
    key: str
    title: str
    advice: str
    # For trouble with a known beginning and end: if it comes back, that is news and is mailed at once.
    began: datetime | None = None


def alerts() -> list[Alert]:
    return [*_about_stripe(), *_about_webhooks(), *_about_work(), *_about_reconciliation(), *_about_limits()]


def queue_ages() -> dict[str, timedelta]:
    """How long each queue's oldest due job has waited. A worker can be alive and yet take no work."""
    now = timezone.now()
    oldest = sql.rows(_OLDEST_DUE, [queue.value for queue in Queue])
    return {queue: now - min(due_at or now, now) for queue, due_at in oldest}


def last_good_sweep() -> datetime | None:
    return next((finished_at for (finished_at,) in sql.rows(_LAST_GOOD_SWEEP)), None)


def unannounced_payments() -> int:
    """How many of the week's latest payments we had to find ourselves, with no webhook before or since."""
    now = timezone.now()
    latest = sql.rows(_LATEST_PAYMENTS, now - timedelta(days=7), now - WEBHOOK_PATIENCE)
    return sum(source != Payment.Source.WEBHOOK and not announced for source, announced in latest)


def _about_stripe() -> Iterator[Alert]:
    status = StripeStatus.current()
    if status.refusing_since:
        yield Alert(
            "sessions_refused",
            _("Buyers cannot pay: Stripe refuses to open its payment page"),
            _("The reason given: “%s” Once you have put that right, run “domainseal doctor”.")
            % status.refusal,
            began=status.refusing_since,
        )
    if status.endpoint == StripeStatus.Endpoint.ENABLED:
        if missing := endpoint.missing_events(status.endpoint_events):
            yield Alert(
                "endpoint_lacks_events",
                _("Stripe does not send every event that this version of the shop needs"),
                _("Run “domainseal connect”, which adds: %s.") % ", ".join(missing),
            )
    # A local address gets its events from `stripe listen`, which is not an endpoint.
    elif status.endpoint != StripeStatus.Endpoint.UNKNOWN and not endpoint.is_local():
        yield Alert(
            "no_endpoint",
            _("Stripe has no enabled webhook endpoint for this shop"),
            _("Payments, refunds and disputes are noticed late without one. Run “domainseal connect”."),
        )


def _about_webhooks() -> Iterator[Alert]:
    if sum(map(bool, counters.recent(Trouble.BAD_SIGNATURE))) >= SUSTAINED_STEPS:
        yield Alert(
            "bad_signatures",
            _("Webhooks keep failing their signature check"),
            _(
                "Compare STRIPE_WEBHOOK_SECRET with the endpoint's secret at Stripe, and check this server's "
                "clock. If Stripe shows no failed deliveries, somebody else is sending them, to no effect."
            ),
        )
    if any(counters.recent(Trouble.STORAGE_FAILURE)):
        yield Alert(
            "storage_failures",
            _("Genuine webhooks could not be stored in the last hour"),
            _("Check PostgreSQL and its disk. Stripe sends them again, and the shop fetches the rest."),
        )
    if any(counters.recent(Trouble.MISCONFIGURED)):
        yield Alert(
            "misconfigured_events",
            _("Stripe is sending events that this shop cannot use"),
            _("The endpoint must send snapshot events, and be in the same mode as STRIPE_SECRET_KEY."),
        )
    if unannounced_payments() >= TOO_MANY_UNANNOUNCED:
        yield Alert(
            "unannounced_payments",
            _("Payments keep arriving without a webhook"),
            _("The shop found them by asking Stripe, which is slower. Run “domainseal doctor”."),
        )


def _about_work() -> Iterator[Alert]:
    if stuck := [queue for queue, age in queue_ages().items() if age > OLD_WORK]:
        yield Alert(
            "old_work",
            _("Work is not being done: %s") % ", ".join(stuck),
            _("Check Redis, then restart the workers. The work is stored and will be picked up."),
        )
    if job := sql.first(Job, _LONGEST_FAILING, timezone.now() - LONG_OUTAGE):
        yield Alert(
            "failing_work",
            _("Work has been failing for over an hour: %s") % job.kind,
            _("It is being retried. The last error was: %s") % job.last_error,
        )


def _about_reconciliation() -> Iterator[Alert]:
    [(is_restoring, is_paused, first_order_at)] = sql.rows(_RESTORE_PAUSE_AND_FIRST_ORDER)
    if is_restoring:
        yield Alert(
            "restore_unfinished",
            _("The check after the restore has not finished"),
            _("Names sold since the backup may be on sale. Run “domainseal reconcile --after-restore”."),
        )
    since = last_good_sweep() or first_order_at
    if since and timezone.now() - since > OLD_SWEEP:
        yield Alert(
            "no_recent_sweep",
            _("The shop has not been compared with Stripe for over 12 hours"),
            _("Run “domainseal reconcile”, which says what stands in the way."),
        )
    if denial := MirrorStatus.current().denial:
        yield Alert(
            "payouts_denied",
            _("Payouts are not being checked: the Stripe key may not read them"),
            _("Sales go on. Let the key read payouts and balance transactions. Stripe says: “%s”") % denial,
        )
    if is_paused:
        yield Alert(
            "releases_paused",
            _("Releases are paused"),
            _("Buyers can still pay, but no name is handed over until staff resume releases."),
        )


def _about_limits() -> Iterator[Alert]:
    """Three alerts, so that a message about a busy form does not hold back one about a name."""
    recent = sql.rows(_HITS, timezone.now() - RECENT_HIT)
    hits = {limit: Hit(limit=limit, subject=subject) for limit, subject in recent}
    if kept := hits.pop(Limit.NAME_KEPT, None):
        yield Alert(
            "name_kept",
            _("%s keeps being reserved and not paid for") % kept.subject,
            _(
                "Those who let it go this week cannot reserve it again; anybody else can. If it goes on, "
                "unlist the name and send a private link to whoever really wants it."
            ),
        )
    if refused := [hits.pop(limit) for limit in ORDER_LIMITS if limit in hits]:
        yield Alert(
            "order_limits",
            _("A limit refused an order in the last hour"),
            _("%s. To shut somebody out, deactivate them under Users.") % ". ".join(map(str, refused)),
        )
    if hits:
        yield Alert(
            "rate_limits",
            _("Somebody was slowed down in the last hour"),
            _("%s. The limit lifts by itself.") % ". ".join(map(str, hits.values())),
        )
