"""Refunds by staff. One intent is one refund, whatever is lost or repeated."""

from datetime import datetime, timedelta
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from core.money import Money
from orders import timeline
from orders.cases import open_case
from orders.errors import KeyReused, Refusal
from orders.evidence_kinds import Problem
from orders.lifecycle import resume
from orders.mail import Milestone, notify
from orders.messages import Message
from orders.models import Order
from orders.reasons import Reason
from orders.resolution import Decision, Matter, Unfit, require
from orders.timeline import Cause
from orders.timeline_kinds import Entry, Why
from payments.balance import PaymentBalance
from payments.jobs import SendRefund
from payments.matters import balance_of, balances_of
from payments.models import Payment, Refund, RefundIntent
from payments.providers.directory import provider_of
from payments.providers.errors import ProviderFailed, ProviderRefused, SendByHand
from payments.recording.recorder import Origin, locked_money
from payments.recording.sync import sync_payment

Status = RefundIntent.Status

# After a 500, Stripe may still be making the refund.
WAIT_AFTER_FAILURE = timedelta(minutes=10)
WAIT_FOR_WITHDRAWAL = timedelta(hours=6)
LONGEST_POLL = timedelta(hours=12)

_FOLLOWING = Origin(Payment.Source.STAFF, Cause.shop(Why.FOLLOWING_REFUND))


def refundable_payments(about: Matter) -> list[PaymentBalance]:
    """A case or a payment's page offers its own payment, and an order's page each of them."""
    concerned = [balance_of(about)] if about.case or about.payment_id else balances_of(about)
    held = [balance for balance in concerned if balance.held.minor]
    refundable = [balance for balance in held if not _obstacle_to_refund(balance)]
    if not refundable:
        raise Refusal(_obstacle_to_refund(held[0])) if held else Unfit()
    return refundable


def _obstacle_to_refund(balance: PaymentBalance) -> str:
    if any(refund.is_pending for refund in balance.refunds):
        return _("A refund of this payment is still pending. Wait for its outcome.")
    if any(intent.status == Status.UNKNOWN for intent in balance.intents):
        return _("The outcome of an earlier refund is unknown. Settle that case first.")
    if balance.is_in_chargeback:
        return _("Stripe refunds nothing while a chargeback is open.")
    if balance.on_its_way_back:
        return _("A refund of this payment is waiting to be sent. Wait for its outcome.")
    return ""


def request_refund(decision: Decision, payment: Payment, amount: Money, intent_id: UUID) -> RefundIntent:
    """Commit the intent. `intent_id` is the confirmation form's key, so sending it twice refunds once."""
    cause = decision.cause
    sync_payment(payment.payment_id, Origin(Payment.Source.STAFF, cause))
    with locked_money(payment.order, payment.payment_id, cause) as order:
        if first := RefundIntent.objects.filter(pk=intent_id).first():
            if (first.payment_id, first.amount) != (payment.pk, amount):
                raise KeyReused(_("This form has already requested a refund of %s.") % first.amount)
            return first
        decision.check(lambda about: _may_refund(about, payment, amount))
        intent = RefundIntent.objects.create(
            id=intent_id,
            payment=payment,
            amount_minor=amount.minor,
            requested_by=decision.staff,
            note=decision.note,
        )
        _schedule(intent, key=str(intent.id))
        if order:
            timeline.record(order, cause, Entry.REFUND_REQUESTED, str(intent.id), amount=amount)
            resume(order, key=f"refund:{intent.id}")
        return intent


def _may_refund(about: Matter, payment: Payment, amount: Money) -> None:
    offered = {balance.payment: balance.refundable for balance in refundable_payments(about)}
    left = offered.get(payment, Money(0, payment.currency))
    require(
        amount.currency == left.currency and 0 < amount.minor <= left.minor,
        _("At most %s of this payment can still be refunded.") % left,
    )


def _schedule(intent: RefundIntent, key: str) -> None:
    SendRefund(str(intent.id), intent.payment.order_id).enqueue(key)


def send_waiting_refunds(order: Order, key: str) -> None:
    """Call when a hand-over has ended, since refunds wait for that."""
    for intent in RefundIntent.objects.filter(payment__order=order, status=Status.WAITING):
        _schedule(intent, key=f"{intent.id}:{key}")


def send_refund(intent_id: str, order_id: int | None = None) -> datetime | None:
    intent = RefundIntent.objects.select_related("payment__order").get(pk=intent_id)
    payment = intent.payment
    if intent.status != Status.WAITING:
        return None
    read_at = timezone.now()
    # Read before every send: a key is forgotten after a day, and a restored backup forgets that it was sent.
    sync_payment(payment.payment_id, _FOLLOWING)
    with locked_money(payment.order, payment.payment_id, _FOLLOWING.cause) as order:
        intent.refresh_from_db()
        if intent.status != Status.WAITING:
            return None
        if intent.stripe_failed_at:
            return _ask_staff_in_time(intent, order)
        balance = PaymentBalance.of(Payment.objects.get(pk=payment.pk))
        if any(
            each.intent_id is None and each.requested_at > intent.requested_at for each in balance.refunds
        ):
            # Dated back, so that the other refund counts in this one's place.
            _not_made(intent, Problem.REFUNDED_IN_DASHBOARD(), intent.requested_at)
            return None
        # Stripe would refund a transfer that the bank can still take back, or has: it would go back twice.
        if until := balance.payment.reversible_until:
            if intent.amount_minor > balance.held.minor:
                _not_made(intent, Problem.REFUND_OF_REVERSED(), timezone.now())
                return None
            if read_at < until:
                return until
        undoes_sale = balance.payment.accepted and balance.price_is_going_back
        if order and undoes_sale and order.in_hand_over:
            return timezone.now() + WAIT_FOR_WITHDRAWAL
        if order and undoes_sale and order.fulfilled_at and order.fulfilled_at > intent.requested_at:
            _overtaken(intent, order)
            return None
        intent.sent_at = intent.sent_at or timezone.now()
        intent.save(update_fields=["sent_at"])
    return _send(intent)


def _send(intent: RefundIntent) -> datetime | None:
    payment = intent.payment
    try:
        provider_of(payment).refund(intent)
    except SendByHand:
        _leave_to_staff(intent)
        return None
    except ProviderFailed:
        with locked_money(payment.order, payment.payment_id, _FOLLOWING.cause):
            RefundIntent.objects.filter(pk=intent.pk).update(stripe_failed_at=timezone.now())
        return timezone.now()
    except ProviderRefused as refusal:
        with locked_money(payment.order, payment.payment_id, _FOLLOWING.cause):
            _not_made(intent, Problem.REFUND_REFUSED(stripe_says=str(refusal)), timezone.now())
        return None
    sync_payment(payment.payment_id, _FOLLOWING)
    still_waiting = RefundIntent.objects.filter(pk=intent.pk, status=Status.WAITING).exists()
    return timezone.now() + WAIT_AFTER_FAILURE if still_waiting else None


def _leave_to_staff(intent: RefundIntent) -> None:
    payment = intent.payment
    with locked_money(payment.order, payment.payment_id, _FOLLOWING.cause) as order:
        if RefundIntent.objects.filter(pk=intent.pk, status=Status.WAITING).exists():
            open_case(
                Reason.REFUND_TO_SEND,
                str(intent.id),
                evidence={"amount": intent.amount, "payment": payment.payment_id},
                order=order,
                payment_id=payment.payment_id,
                amount=intent.amount,
            )


def _not_made(intent: RefundIntent, problem: Message, at: datetime) -> None:
    waiting = RefundIntent.objects.filter(pk=intent.pk, status=Status.WAITING)
    if waiting.update(status=Status.NOT_MADE, problem=problem, failed_at=at) and intent.payment.order:
        notify(intent.payment.order, Milestone.UPDATE, key=str(intent.id))


def _overtaken(intent: RefundIntent, order: Order) -> None:
    intent.status = Status.OVERTAKEN
    intent.save(update_fields=["status"])
    open_case(
        Reason.REFUND_OVERTAKEN,
        str(intent.id),
        evidence={"amount": intent.amount, "staff_note": intent.note},
        order=order,
        payment_id=intent.payment.payment_id,
        amount=intent.amount,
    )
    notify(order, Milestone.UPDATE, key=str(intent.id))


def _ask_staff_in_time(intent: RefundIntent, order: Order | None) -> datetime | None:
    if intent.stripe_failed_at and timezone.now() < intent.stripe_failed_at + WAIT_AFTER_FAILURE:
        return intent.stripe_failed_at + WAIT_AFTER_FAILURE
    intent.status = Status.UNKNOWN
    intent.save(update_fields=["status"])
    open_case(
        Reason.REFUND_UNKNOWN,
        str(intent.id),
        evidence={"amount": intent.amount, "problem": Problem.REFUND_UNANSWERED()},
        order=order,
        payment_id=intent.payment.payment_id,
        amount=intent.amount,
    )
    return None


def watch_refund(refund_id: str, order_id: int | None = None) -> datetime | None:
    """Poll a pending refund, in case the event with its outcome never comes."""
    refund = Refund.objects.select_related("payment").get(pk=refund_id)
    if refund.is_pending:
        sync_payment(refund.payment.payment_id, _FOLLOWING)
        refund.refresh_from_db()
    now = timezone.now()
    return (
        now + min(max(now - refund.created_at, WAIT_AFTER_FAILURE), LONGEST_POLL)
        if refund.is_pending
        else None
    )
