"""What proves each situation. The first proof is stored, so a tick outlasts what it was read from."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from payments.models import Attempt, Delivery, Dispute, Event, Payment, Refund
from payments.stripe import gateway
from payments.stripe.objects import Metadata
from payments.stripe.webhooks import counters
from payments.stripe.webhooks.counters import Trouble
from payments.stripe.webhooks.events import SESSION_EVENTS
from reconciliation.models import CheckoutReturn, Rehearsal

Situation = Rehearsal.Situation
# An order's id and a Stripe id.
Proof = tuple[int | None, str]

# The buyer and the webhook race each other. Until this long after a payment, either may only be late.
RACE = timedelta(seconds=30)


def rehearsals() -> dict[str, Rehearsal]:
    """Tick what the shop's own records now prove, and give every tick. Stripe is not asked."""
    ticked = set(Rehearsal.objects.values_list("situation", flat=True))
    for situation, find in _PROOFS.items():
        if situation not in ticked and (proof := find()):
            _tick(situation, proof)
    return Rehearsal.objects.select_related("order").in_bulk()


def look_for_decline() -> bool:
    """A decline leaves the session open and sends none of our events, so only Stripe's charges show it."""
    for charge in gateway.CHARGES.page({}).items:
        method = (charge.get("payment_method_details") or {}).get("type")
        is_decline = charge.get("status") == "failed" and method == "card"
        if is_decline and (attempt := Attempt.objects.filter(pk=Metadata.on(charge).attempt).first()):
            _tick(Situation.DECLINED, (attempt.order_id, charge["id"]))
            return True
    return False


def _tick(situation: Rehearsal.Situation, proof: Proof) -> None:
    order_id, stripe_id = proof
    Rehearsal.objects.get_or_create(
        situation=situation, defaults={"order_id": order_id, "stripe_id": stripe_id}
    )


def _any(records: QuerySet[Any], order: str = "order", stripe_id: str = "payment_id") -> Proof | None:
    """The orders of the demo's history prove nothing, since nobody watched them."""
    if since := settings.DATA_FOLDER.history_ended_at():
        records = records.filter(**{f"{order}__created_at__gt": since})
    return next(iter(records.values_list(order, stripe_id)[:1]), None)


def _purchases_past_the_race() -> QuerySet[Payment]:
    return Payment.objects.filter(accepted=True, recorded_at__lt=timezone.now() - RACE)


def _tab_closed() -> Proof | None:
    came_back = CheckoutReturn.objects.filter(order=OuterRef("order"))
    return _any(_purchases_past_the_race().filter(~Exists(came_back), source=Payment.Source.WEBHOOK))


def _delayed_success() -> Proof | None:
    events = Event.objects.filter(type="checkout.session.async_payment_succeeded")
    return _any(Payment.objects.filter(accepted=True, payment_id__in=events.values("payment_id")))


def _delayed_failure() -> Proof | None:
    return _any(Attempt.objects.filter(status=Attempt.Status.FAILED), stripe_id="session_id")


def _repeated_event() -> Proof | None:
    repeats = Delivery.objects.values("event").annotate(times=Count("*")).filter(times__gt=1)
    events = Event.objects.filter(pk__in=repeats.values("event"), outcome=Event.Outcome.APPLIED)
    return _any(Payment.objects.filter(order__isnull=False, payment_id__in=events.values("payment_id")))


def _wrong_signature() -> Proof | None:
    return (None, "") if counters.total(Trouble.BAD_SIGNATURE) else None


def _refund() -> Proof | None:
    refunds = Refund.objects.filter(status="succeeded", payment__order__isnull=False)
    return _any(refunds, "payment__order", "id")


def _dispute() -> Proof | None:
    return _any(Dispute.objects.filter(payment__order__isnull=False), "payment__order", "id")


def _lost_webhook() -> Proof | None:
    """No webhook told of the payment, and the shop found it, or its event, by itself."""
    events = Event.objects.filter(payment_id=OuterRef("payment_id"), type__in=SESSION_EVENTS)
    found = Q(source=Payment.Source.SWEEP) | Exists(events)
    untold = ~Exists(events.filter(deliveries__isnull=False)) & ~Q(source=Payment.Source.WEBHOOK)
    return _any(_purchases_past_the_race().filter(untold, found))


_PROOFS: dict[Rehearsal.Situation, Callable[[], Proof | None]] = {
    Situation.TAB_CLOSED: _tab_closed,
    Situation.DELAYED_SUCCESS: _delayed_success,
    Situation.DELAYED_FAILURE: _delayed_failure,
    Situation.REPEATED_EVENT: _repeated_event,
    Situation.WRONG_SIGNATURE: _wrong_signature,
    Situation.REFUND: _refund,
    Situation.DISPUTE: _dispute,
    Situation.LOST_WEBHOOK: _lost_webhook,
}
