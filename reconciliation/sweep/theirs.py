"""Stripe has it: do we? Each function compares one page of a list, in a few queries if all agrees."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.utils import timezone

from orders.messages import Message
from payments.models import Dispute, Event, Payment, Refund
from payments.stripe.account import current_shop
from payments.stripe.objects import STRIPE, Json, PaymentIntent, StripeDispute, StripeRefund, id_of
from payments.stripe.webhooks import inbox
from payments.stripe.webhooks.events import Envelope
from reconciliation.models import Run, Sighting
from reconciliation.sweep import restore
from reconciliation.sweep.differences import Difference
from reconciliation.sweep.repairs import Result, flag, note, repair

# For this long, a payment that Stripe lists but cannot yet show us whole is late and not wrong.
SETTLING_TIME = timedelta(minutes=15)


def events(run: Run, listed: Sequence[Json]) -> None:
    stored = set(Event.objects.filter(pk__in=[event["id"] for event in listed]).values_list("pk", flat=True))
    for event in listed:
        if event["id"] not in stored and inbox.store(Envelope.of(event)):
            note(run, event["id"], Result.REPAIRED, Difference.EVENT_MISSED(type=event["type"]))


def payments(run: Run, listed: Sequence[Json]) -> None:
    ours, shop_uuid = _payments_among(intent["id"] for intent in listed), str(current_shop().uuid)
    _sight(run, listed)
    intents = [*map(PaymentIntent.from_stripe, listed)]
    _note_charges([(ours[intent.id], intent) for intent in intents if intent.id in ours])
    for intent in intents:
        if payment := ours.get(intent.id):
            if difference := _difference(payment, intent):
                repair(run, intent.id, difference)
        elif intent.metadata.shop == shop_uuid and intent.status == "succeeded":
            _record(run, intent)
        elif (
            intent.metadata.shop == shop_uuid
            and intent.status in ("processing", "requires_action")
            and run.kind == Run.Kind.RESTORE
        ):
            restore.withhold_if_forgotten(run, intent)


def _note_charges(pairs: list[tuple[Payment, PaymentIntent]]) -> None:
    """A payment that is not at the gate may never be read. The list has its charge and its fee."""
    for payment, intent in pairs:
        fee = intent.fee.minor if intent.fee else None
        if payment.read_at is None and (payment.charge_id, payment.fee_minor) != (intent.charge_id, fee):
            Payment.objects.filter(pk=payment.pk, read_at=None).update(
                charge_id=intent.charge_id,
                charged_at=intent.charged_at,
                fee_minor=fee,
                fee_currency=intent.fee.currency if intent.fee else "",
            )


def _difference(payment: Payment, intent: PaymentIntent) -> Message | None:
    theirs = {"theirs": intent.received, "their_status": intent.status}
    if payment.read_at is None:
        # All that we have is its event. The details come with the first refresh, which the gate makes.
        agrees = intent.status == "succeeded" and intent.received == payment.amount
        return None if agrees else Difference.PAYMENT_DIFFERS(amount=payment.amount, **theirs)
    if (payment.reported_status, payment.received) != (intent.status, intent.received):
        return Difference.PAYMENT_CHANGED(amount=payment.received, status=payment.reported_status, **theirs)
    if payment.metadata_order != intent.metadata.order:
        return Difference.METADATA_CHANGED()
    if intent.review_status != payment.review_status and (
        intent.review_id or payment.review_status == "open"
    ):
        return Difference.REVIEW_CHANGED()
    if intent.fee and intent.fee.minor != payment.fee_minor:
        return Difference.FEE_CHANGED(amount=intent.fee)
    return None


def _record(run: Run, intent: PaymentIntent) -> None:
    if repair(run, intent.id, Difference.PAYMENT_UNRECORDED(amount=intent.received)):
        return
    difference = Difference.PAYMENT_WITHOUT_SESSION()
    if intent.charged_at and timezone.now() - intent.charged_at < SETTLING_TIME:
        note(run, intent.id, Result.NOT_YET, difference)
    else:
        flag(run, intent.id, difference, order=intent.metadata.order, name=intent.metadata.domain)


def refunds(run: Run, listed: Sequence[Json]) -> None:
    records = [StripeRefund.from_stripe(item) for item, _ in _about_our_payments(listed)]
    ours = Refund.objects.in_bulk([record.id for record in records])
    _sight(run, listed)
    for record in records:
        refund = ours.get(record.id)
        if refund is None or (refund.status != record.status and not refund.to_cash_balance):
            repair(
                run, record.payment_id, Difference.REFUND_MISSED(amount=record.amount, status=record.status)
            )
        elif refund.amount != record.amount:
            difference = Difference.REFUND_DIFFERS(amount=refund.amount, theirs=record.amount)
            flag(run, record.id, difference, payment=record.payment_id)


def disputes(run: Run, listed: Sequence[Json]) -> None:
    records = [StripeDispute.from_stripe(item) for item, _ in _about_our_payments(listed)]
    ours = Dispute.objects.in_bulk([record.id for record in records])
    _sight(run, listed)
    for record in records:
        dispute = ours.get(record.id)
        fee = record.fee.minor if record.fee else None
        if dispute is None or dispute.fee_minor != fee or _course(dispute) != _course(record):
            repair(
                run, record.payment_id, Difference.DISPUTE_MISSED(amount=record.amount, status=record.status)
            )


def _course(dispute: Dispute | StripeDispute) -> object:
    return dispute.status, dispute.amount, dispute.funds_withdrawn, dispute.due_by


def fraud_warnings(run: Run, listed: Sequence[Json]) -> None:
    for warning, payment in _about_our_payments(listed):
        if warning["id"] not in payment.fraud_warnings:
            repair(run, payment.payment_id, Difference.FRAUD_WARNING_MISSED())


def reviews(run: Run, listed: Sequence[Json]) -> None:
    """Stripe lists only open reviews. A closed one shows on its payment."""
    for review, payment in _about_our_payments(listed):
        if (payment.review_id, payment.review_status) != (review["id"], "open"):
            repair(run, payment.payment_id, Difference.REVIEW_OPENED())


def _about_our_payments(listed: Sequence[Json]) -> list[tuple[Json, Payment]]:
    """Payments are swept first, so one that we still do not have is another integration's."""
    ids = [id_of(item.get("payment_intent") or item.get("charge")) for item in listed]
    by_charge = Payment.objects.filter(charge_id__in=ids).exclude(charge_id="")
    ours = _payments_among(ids) | {payment.charge_id: payment for payment in by_charge}
    found = ((item, ours[id_]) for item, id_ in zip(listed, ids, strict=True) if id_ in ours)
    return [({**item, "payment_intent": payment.payment_id}, payment) for item, payment in found]


def _payments_among(ids: Iterable[str]) -> dict[str, Payment]:
    found = Payment.objects.filter(provider=STRIPE, payment_id__in=list(ids))
    return {payment.payment_id: payment for payment in found}


def _sight(run: Run, listed: Sequence[Json]) -> None:
    """All of the page: what we lack now may be on record by the time that we look for the unlisted."""
    if run.objects_since is None:
        sightings = [Sighting(run=run, stripe_id=item["id"]) for item in listed]
        Sighting.objects.bulk_create(sightings, ignore_conflicts=True)
