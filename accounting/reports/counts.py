"""Deliveries beside events beside payments beside exports. Stripe repeats itself, so 3, 1, 1 is normal."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import chain, islice
from typing import Any

from django.conf import settings
from django.db.models import (
    Count,
    Exists,
    F,
    Func,
    IntegerField,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextChoices,
    Window,
)
from django.db.models.lookups import GreaterThan
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounting.models import Export
from accounting.reports.selection import Selection
from core.money import Money
from payments.models import Delivery, Dispute, Event, Payment, Refund
from payments.models.payment import CHARGED_BACK
from payments.stripe.objects import STRIPE
from payments.wire.provider import REVERSED

# Webhooks and exports that are merely on their way are not abnormal.
GRACE = timedelta(minutes=10)
MAX_LISTED = 100

AnyOf = Callable[[QuerySet[Any]], Q]


class Anomaly(TextChoices):
    NOT_RECORDED = "not_recorded", _("Announced, but not recorded yet")
    RECORDED_TWICE = "recorded_twice", _("Recorded more than once")
    NOT_ACCEPTED = "not_accepted", _("Recorded, but not a purchase")
    STRIPE_DISAGREES = "stripe_disagrees", _("Stripe does not bear it out")
    NO_DELIVERY = "no_delivery", _("No webhook arrived")
    EVENT_WAITING = "event_waiting", _("An event is still to be handled")
    NOT_EXPORTED = "not_exported", _("Not acknowledged by analytics")
    RESENT = "resent", _("Resent to analytics, and may count twice there")


@dataclass(frozen=True)
class Counts:
    deliveries: int
    events: int
    payments: int
    purchases: int
    exported: int


@dataclass(frozen=True)
class Line(Counts):
    payment_id: str
    order: str | None
    anomalies: list[Anomaly]
    # Of a payment that is recorded. The day is in UTC, as the selection's are.
    day: date | None = None
    domain: str = ""
    amount: Money | None = None


def totals(selection: Selection) -> Counts:
    payments, unrecorded = selection.payments(), selection.unrecorded_events()
    events = Event.objects.filter(payment_id__in=payments.values("payment_id"))
    return Counts(
        deliveries=sum(Delivery.objects.filter(event__in=some).count() for some in (events, unrecorded)),
        events=events.count() + unrecorded.count(),
        payments=payments.count(),
        purchases=payments.filter(accepted=True).count(),
        exported=payments.filter(_is_exported(_any_for_many)).count(),
    )


def _any_for_few(rows: QuerySet[Any]) -> Q:
    """Not EXISTS, for which PostgreSQL would hash the whole table even to fill one page."""
    return Q(GreaterThan(_count(rows), 0))


def _any_for_many(rows: QuerySet[Any]) -> Q:
    return Q(Exists(rows))


def with_counts(payments: QuerySet[Payment], any_of: AnyOf = _any_for_few) -> QuerySet[Payment]:
    """Newest first, with what `line_of` reads."""
    same_payment = OuterRef("payment_id")
    return payments.order_by("-id").annotate(
        order_number=F("order__number"),
        order_domain=F("order__domain_name"),
        deliveries=_count(Delivery.objects.filter(event__payment_id=same_payment)),
        events=_count(Event.objects.filter(payment_id=same_payment)),
        records=_count(Payment.objects.filter(payment_id=same_payment)),
        exported=_is_exported(any_of),
        **{f"is_{anomaly}": condition for anomaly, condition in _conditions(any_of).items()},
    )


def line_of(payment: Any) -> Line:
    return Line(
        deliveries=payment.deliveries,
        events=payment.events,
        payments=payment.records,
        purchases=int(payment.accepted),
        exported=int(payment.exported),
        payment_id=payment.payment_id,
        order=payment.order_number,
        anomalies=[anomaly for anomaly in Anomaly if getattr(payment, f"is_{anomaly}", False)],
        day=(payment.charged_at or payment.recorded_at).date(),
        domain=payment.order_domain or payment.domain_name,
        amount=payment.amount,
    )


def lines(selection: Selection) -> Iterator[Line]:
    """Every payment, in flat memory."""
    shown = ("payment_id", "accepted", "charged_at", "recorded_at", "domain_name", "amount_minor", "currency")
    recorded = with_counts(selection.payments(), _any_for_many).only(*shown)
    return chain(_unrecorded(selection), map(line_of, recorded.iterator()))


def abnormal(selection: Selection) -> tuple[int, list[Line]]:
    """How many payments are marked, and the newest of them."""
    marked = selection.payments().filter(Q(*_conditions(_any_for_many).values(), _connector=Q.OR))
    newest = dict(marked.order_by("-id").values_list("pk", Window(Count("pk")))[:MAX_LISTED])
    unrecorded = selection.unrecorded_events().values("payment_id").distinct().count()
    number = max(newest.values(), default=0) + unrecorded
    recorded = with_counts(Payment.objects.filter(pk__in=newest))
    return number, list(islice(chain(_unrecorded(selection), map(line_of, recorded)), MAX_LISTED))


def _unrecorded(selection: Selection) -> Iterator[Line]:
    grouped = selection.unrecorded_events().values_list("payment_id").order_by("payment_id")
    counted = grouped.annotate(Count("deliveries"), Count("id", distinct=True))
    for payment_id, deliveries, events in counted.iterator():
        yield Line(deliveries, events, 0, 0, 0, payment_id, None, [Anomaly.NOT_RECORDED])


def _count(rows: QuerySet[Any]) -> Subquery:
    return Subquery(rows.values(number=Func(template="count(*)", output_field=IntegerField())))


def _sum(rows: QuerySet[Any]) -> Subquery:
    total = Func("amount_minor", template="coalesce(sum(%(expressions)s), 0)", output_field=IntegerField())
    return Subquery(rows.values(total=total))


def _is_exported(any_of: AnyOf) -> Q:
    """Every destination that was promised the purchase has acknowledged it."""
    exports = Export.objects.filter(payment=OuterRef("pk"), kind=Export.Kind.PURCHASE)
    return any_of(exports) & ~any_of(exports.filter(acknowledged_at=None))


def _conditions(any_of: AnyOf) -> dict[Anomaly, Q]:
    cutoff = timezone.now() - GRACE
    is_old, same_payment = Q(recorded_at__lt=cutoff), OuterRef("payment_id")
    twins = Payment.objects.filter(payment_id=same_payment).exclude(pk=OuterRef("pk"))
    events = Event.objects.filter(payment_id=same_payment)
    exports = Export.objects.filter(payment=OuterRef("pk"))
    unsent = any_of(exports.filter(acknowledged_at=None, created_at__lt=cutoff))
    never_queued = is_old & Q(accepted=True) & ~any_of(exports)
    of_it = Q(payment=OuterRef("pk"))
    returned = _sum(Refund.objects.filter(of_it, status="succeeded")) + _sum(
        Dispute.objects.filter(of_it, CHARGED_BACK)
    )
    borne_out = Q(
        stripe_status="succeeded",
        has_unlisted_reversal=False,
        received_minor=F("amount_minor"),
        received_currency=F("currency"),
    )
    return {
        Anomaly.RECORDED_TWICE: any_of(twins),
        Anomaly.NOT_ACCEPTED: Q(accepted=False, amount_minor__gt=returned) & ~Q(stripe_status=REVERSED),
        Anomaly.STRIPE_DISAGREES: Q(provider=STRIPE, read_at__isnull=False) & ~borne_out,
        Anomaly.NO_DELIVERY: is_old
        & Q(provider=STRIPE)
        & ~any_of(Delivery.objects.filter(event__payment_id=same_payment)),
        Anomaly.EVENT_WAITING: any_of(events.filter(outcome=Event.Outcome.WAITING, received_at__lt=cutoff)),
        Anomaly.NOT_EXPORTED: unsent | never_queued if settings.ANALYTICS_ENABLED else unsent,
        Anomaly.RESENT: any_of(exports.filter(resent=True)),
    }
