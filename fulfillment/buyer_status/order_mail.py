"""E-mail about an order says only what is true when it is sent, and ends with where things stand."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any, assert_never

from django.conf import settings
from django.utils import timezone

from core.money import Money
from fulfillment.buyer_status.next_steps import Turn
from fulfillment.buyer_status.progress import Progress, progress_of, with_progress
from fulfillment.buyer_status.situations import Situation
from fulfillment.jobs import SendOrderMail
from fulfillment.models import label_of
from orders.mail import FOR_SELLER, Milestone, message_id, send, writing_in
from orders.models import Mail, Order
from orders.reasons import Reason
from orders.states import PaymentStatus, TransferStatus
from payments.balance import PaymentBalance
from payments.leases.position import Position
from seller.settings import shop_settings

PAUSE_POLL = timedelta(minutes=5)
# The buyer hears of every change of money, even of one that the next has overtaken.
_ABOUT_MONEY = {
    Milestone.PAYMENT_FAILED,
    Milestone.PAYMENT_CONFIRMED,
    Milestone.INSTALMENT_PAID,
    Milestone.UNDER_REVIEW,
    Milestone.EXTRA_PAYMENT,
    Milestone.DISPUTED,
    Milestone.DISPUTE_ENDED,
    Milestone.CHARGED_BACK,
    Milestone.KEPT,
    Milestone.REFUNDED,
    Milestone.REFUND_FAILED,
}


def queue_order_mail(
    order: Order, milestone: Milestone, details: dict[str, Any], cause: str, **_signal: object
) -> None:
    SendOrderMail(order.pk, milestone, cause, details).enqueue(cause)


def send_order_mail(order_id: int, milestone: str, cause: str, details: dict[str, Any]) -> datetime | None:
    """A crash just after sending can repeat a message, with the same Message-ID."""
    if Mail.objects.filter(message_id=message_id(cause)).exists():
        return None
    order = with_progress(Order.objects.all()).get(pk=order_id)
    if milestone in FOR_SELLER:
        recipient, language = shop_settings().email, settings.LANGUAGE_CODE
    else:
        recipient, language = order.buyer_email, order.language
    if not recipient:  # The buyer was erased.
        return None
    with writing_in(language):
        progress = progress_of(order)
    if milestone == Milestone.CODE_READY and progress.situation == Situation.PAUSED:
        return timezone.now() + PAUSE_POLL
    if not is_true(Milestone(milestone), details, order, progress):
        if milestone not in _ABOUT_MONEY:
            return None
        milestone, details = Milestone.UPDATE, {}
    context = {"order": order, "progress": progress, **_shown(details)}
    subject = send(f"mail/{milestone}.txt", context, [recipient], cause, language=language)
    sent = Mail(
        order=order,
        message_id=message_id(cause),
        milestone=milestone,
        details=details,
        recipient=recipient,
        subject=subject,
    )
    Mail.objects.bulk_create([sent], ignore_conflicts=True)
    return None


def is_true(milestone: Milestone, details: Mapping[str, Any], order: Order, now: Progress) -> bool:
    """Whether this message could be sent now. `order` comes from `with_progress`."""
    balances = [PaymentBalance.of(payment) for payment in order.payments.all()]
    refunds = [each for balance in balances for each in balance.refunds if _is_meant(each.amount, details)]
    disputes = [each for balance in balances for each in balance.disputes if _is_meant(each.amount, details)]
    reasons = {case.reason for case in order.cases.all()}
    match milestone:
        case Milestone.RESERVED | Milestone.PAYMENT_REMINDER | Milestone.BANK_ORDER:
            return now.turn == Turn.PAY
        case Milestone.PROCESSING:
            return now.payment == PaymentStatus.PROCESSING
        case Milestone.PAYMENT_FAILED:
            return now.payment == PaymentStatus.UNPAID
        case Milestone.PAYMENT_CONFIRMED | Milestone.SALE:
            return now.payment == PaymentStatus.CONFIRMED
        case Milestone.UNDER_REVIEW:
            return now.payment == PaymentStatus.UNDER_REVIEW
        case Milestone.EXTRA_PAYMENT:
            return Reason.SECOND_PAYMENT in reasons
        case Milestone.DISPUTED:
            return any(dispute.is_open for dispute in disputes)
        case Milestone.DISPUTE_ENDED:
            return any(not (dispute.is_open or dispute.is_charged_back) for dispute in disputes)
        case Milestone.CHARGED_BACK:
            return any(dispute.is_charged_back for dispute in disputes)
        case Milestone.KEPT:
            kept = (balance.held if balance.payment.kept else balance.excess for balance in balances)
            return any(_is_meant(amount, details) for amount in kept)
        case Milestone.REFUNDED:
            return any(not (refund.is_pending or refund.has_failed) for refund in refunds)
        case Milestone.REFUND_FAILED:
            return not reasons.isdisjoint([Reason.REFUND_FAILED, Reason.EXCESS_PAYMENT])
        case Milestone.CANCELLED | Milestone.EXPIRED:
            return bool(order.state == milestone and not order.lease_ended_at)
        case Milestone.CHOOSE_DESTINATION:
            return now.situation == Situation.TO_CHOOSE
        case Milestone.CODE_READY:
            return now.turn in (Turn.GET_CODE, Turn.USE_CODE)
        case Milestone.PUSH_SENT:
            return now.turn == Turn.ACCEPT_PUSH
        case Milestone.REMINDER:
            return now.turn not in (Turn.PAY, Turn.LEASE, Turn.WAIT, Turn.NOTHING)
        case Milestone.WITHDRAWN:
            return now.transfer == TransferStatus.WITHDRAWN
        case Milestone.DESTINATION_CHANGED:
            return details == {
                "destination": order.transfer.destination,
                "recipient": order.transfer.recipient,
            }
        case Milestone.INSTALMENT_PAID:
            counted = [each for each in balances if each.payment.accepted]
            return any(each.is_borne_out and _is_meant(each.held, details) for each in counted)
        case Milestone.INSTALMENT_OVERDUE:
            is_overdue = now.situation == Situation.LEASE_OVERDUE
            return is_overdue and Position(order).owed[0].number == details["instalment"]
        case Milestone.CARD_SAVED | Milestone.NAMESERVERS:
            return Position(order).is_running
        case Milestone.LEASE_ENDED:
            return order.has_ended_early
        case Milestone.COMPLETE | Milestone.UPDATE | Milestone.LEASE_NEWS:
            return True
    assert_never(milestone)


def _is_meant(amount: Money, details: Mapping[str, Any]) -> bool:
    return "amount" not in details or Money(**details["amount"]) == amount


def _shown(details: Mapping[str, Any]) -> dict[str, object]:
    shown = dict(details)
    if "amount" in details:
        shown["amount"] = Money(**details["amount"])
    if "destination" in details:
        shown["destination"] = label_of(details["destination"])
    return shown
