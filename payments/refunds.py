"""Refunds by staff. One intent is one refund, whatever is lost or repeated."""

from datetime import datetime, timedelta
from uuid import UUID

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _

from orders import timeline
from orders.cases import open_case
from orders.errors import Refusal
from orders.lifecycle import resume
from orders.models import Order
from orders.money import Money
from orders.outbox.jobs import enqueue
from orders.reasons import Reason
from orders.timeline import Cause
from payments import gateway
from payments.books import Books
from payments.checks import check_payment
from payments.models import Payment, Refund, RefundIntent
from payments.settlement import Tip, locked_money

Status = RefundIntent.Status

# After a 500, Stripe may still be making the refund.
WAIT_AFTER_FAILURE = timedelta(minutes=10)
WAIT_FOR_WITHDRAWAL = timedelta(hours=6)
LONGEST_POLL = timedelta(hours=12)

_TIP = Tip(Payment.Source.STAFF, Cause.shop("following a refund"))


def request_refund(payment: Payment, amount: Money, staff: User, note: str, intent_id: UUID) -> RefundIntent:
    """Commit the intent. `intent_id` comes from the confirmation form, so sending it twice refunds once."""
    cause = Cause.staff(staff, note)
    check_payment(payment.payment_id, Tip(Payment.Source.STAFF, cause))
    with locked_money(payment.order, payment.payment_id, cause) as order:
        if repeated := RefundIntent.objects.filter(pk=intent_id, payment=payment).first():
            return repeated
        _refuse_unless_refundable(Books.of(Payment.objects.get(pk=payment.pk)), amount)
        intent = RefundIntent.objects.create(
            id=intent_id, payment=payment, amount_minor=amount.minor, requested_by=staff, note=note
        )
        _schedule(intent, key=str(intent.id))
        if order:
            timeline.record(order, cause, f"Refund of {amount} requested", str(intent.id))
            resume(order, key=f"refund:{intent.id}")
        return intent


def _refuse_unless_refundable(books: Books, amount: Money) -> None:
    if any(refund.is_pending for refund in books.refunds):
        raise Refusal(_("A refund of this payment is still pending. Wait for its outcome."))
    if any(intent.status == Status.UNKNOWN for intent in books.intents):
        raise Refusal(_("The outcome of an earlier refund is unknown. Settle that case first."))
    if books.is_in_chargeback:
        raise Refusal(_("Stripe refunds nothing while a chargeback is open."))
    if amount.currency != books.refundable.currency or not 0 < amount.minor <= books.refundable.minor:
        raise Refusal(_("At most %s of this payment can still be refunded.") % books.refundable)


def _schedule(intent: RefundIntent, key: str) -> None:
    enqueue("payments.send_refund", key=key, order_id=intent.payment.order_id, intent_id=str(intent.id))


def send_waiting_refunds(order: Order, key: str) -> None:
    """Call when a hand-over has ended, since refunds wait for that."""
    for intent in RefundIntent.objects.filter(payment__order=order, status=Status.WAITING):
        _schedule(intent, key=f"{intent.id}:{key}")


def send_refund(intent_id: str, order_id: int | None = None) -> datetime | None:
    intent = RefundIntent.objects.select_related("payment__order").get(pk=intent_id)
    payment = intent.payment
    if intent.status != Status.WAITING:
        return None
    # Read before every send: a key is forgotten after a day, and a restored backup forgets that it was sent.
    check_payment(payment.payment_id, _TIP)
    with locked_money(payment.order, payment.payment_id, _TIP.cause) as order:
        intent.refresh_from_db()
        if intent.status != Status.WAITING:
            return None
        if intent.stripe_failed_at:
            return _ask_staff_in_time(intent, order)
        if order and payment.accepted and order.in_hand_over:
            return timezone.now() + WAIT_FOR_WITHDRAWAL
        if order and payment.accepted and order.fulfilled_at and order.fulfilled_at > intent.requested_at:
            _not_made(intent, "The name reached the buyer before the hand-over could be withdrawn.")
            return None
        intent.sent_at = intent.sent_at or timezone.now()
        intent.save(update_fields=["sent_at"])
    return _send(intent)


def _send(intent: RefundIntent) -> datetime | None:
    payment = intent.payment
    try:
        gateway.create_refund(payment.payment_id, intent.amount.stripe_amount, str(intent.id))
    except gateway.StripeFailed:
        with locked_money(payment.order, payment.payment_id, _TIP.cause):
            RefundIntent.objects.filter(pk=intent.pk).update(stripe_failed_at=timezone.now())
        return timezone.now()
    except gateway.StripeRefused as refusal:
        with locked_money(payment.order, payment.payment_id, _TIP.cause):
            _not_made(intent, f"Stripe refused: {refusal}")
        return None
    check_payment(payment.payment_id, _TIP)
    still_waiting = RefundIntent.objects.filter(pk=intent.pk, status=Status.WAITING).exists()
    return timezone.now() + WAIT_AFTER_FAILURE if still_waiting else None


def _not_made(intent: RefundIntent, problem: str) -> None:
    RefundIntent.objects.filter(pk=intent.pk, status=Status.WAITING).update(
        status=Status.NOT_MADE, problem=problem
    )


def _ask_staff_in_time(intent: RefundIntent, order: Order | None) -> datetime | None:
    if intent.stripe_failed_at and timezone.now() < intent.stripe_failed_at + WAIT_AFTER_FAILURE:
        return intent.stripe_failed_at + WAIT_AFTER_FAILURE
    intent.status = Status.UNKNOWN
    intent.save(update_fields=["status"])
    open_case(
        Reason.REFUND_UNKNOWN,
        str(intent.id),
        evidence={"amount": str(intent.amount), "problem": "Stripe answered 500, and lists no such refund."},
        order=order,
        payment_id=intent.payment.payment_id,
        amount=intent.amount,
    )
    return None


def watch_refund(refund_id: str, order_id: int | None = None) -> datetime | None:
    """Poll a pending refund, in case the event with its outcome never comes."""
    refund = Refund.objects.select_related("payment").get(pk=refund_id)
    if refund.is_pending:
        check_payment(refund.payment.payment_id, _TIP)
        refund.refresh_from_db()
    now = timezone.now()
    return (
        now + min(max(now - refund.created_at, WAIT_AFTER_FAILURE), LONGEST_POLL)
        if refund.is_pending
        else None
    )
