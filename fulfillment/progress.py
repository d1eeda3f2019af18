"""The buyer's next step, in plain words. Pages, API and support show it. It names no fraud signal."""

from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum, auto

from django.db.models import Prefetch, QuerySet
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from fulfillment.models import Transfer
from orders.models import Order, ReviewCase
from orders.reasons import Reason
from orders.states import PaymentStatus, State
from payments.attempts import is_over
from payments.models import Attempt

Stage = Transfer.Stage


class Turn(StrEnum):
    """What the buyer can do now."""

    PAY = auto()
    CHOOSE_DESTINATION = auto()
    GET_CODE = auto()
    USE_CODE = auto()
    ACCEPT_PUSH = auto()
    WAIT = auto()
    NOTHING = auto()


@dataclass(frozen=True)
class Progress:
    turn: Turn
    next_step: str


def with_progress(orders: QuerySet[Order]) -> QuerySet[Order]:
    """Load what `progress_of` reads, in the same few queries for any number of orders."""
    return orders.select_related("domain", "transfer").prefetch_related(
        Prefetch("attempts", Attempt.objects.defer("params")),
        Prefetch("cases", ReviewCase.objects.open()),
        "payments__refunds",
        "payments__refund_intents",
    )


def progress_of(order: Order) -> Progress:
    transfer: Transfer | None = getattr(order, "transfer", None)
    cases = [case for case in order.cases.all() if case.is_open]
    if order.state == State.FULFILLED:
        return Progress(Turn.NOTHING, _("The name is in your registrar account."))
    if stopped := _about_money(order):
        return stopped
    if order.state == State.AWAITING_PAYMENT:
        return _unpaid(order)
    if waits := [case for case in cases if case.blocking or case.reason == Reason.RELEASE_APPROVAL]:
        text = _("Your payment is in. A person is checking the order before the transfer goes on.")
        if order.closed_as or order.payment_status != PaymentStatus.CONFIRMED:
            text = _("A person is checking your payment. Please do not pay again.")
        return Progress(Turn.WAIT, f"{text} {_news_by(waits)}")
    if transfer is None:
        return Progress(Turn.WAIT, _("We are getting the transfer ready. You need do nothing yet."))
    return _hand_over(transfer, cases)


def _about_money(order: Order) -> Progress | None:
    if order.payment_status == PaymentStatus.REFUNDED:
        text = _("The money has gone back to you, and the name will not be transferred.")
        return Progress(Turn.NOTHING, text)
    if any(
        any(refund.is_pending for refund in payment.refunds.all())
        or any(intent.is_unsettled for intent in payment.refund_intents.all())
        for payment in order.payments.all()
        if payment.accepted or not order.paid_at
    ):
        return Progress(Turn.WAIT, _("A refund is under way. We will e-mail you when it has been made."))
    if order.state == State.CANCELLED:
        return Progress(
            Turn.NOTHING, _("This order is cancelled, and the name is no longer reserved for you.")
        )
    if order.state == State.REFUNDED:
        return Progress(Turn.NOTHING, _("This order is closed, and the name will not be transferred."))
    if order.state == State.EXPIRED:
        return Progress(
            Turn.NOTHING, _("This order was not paid in time. If the name is free, order it again.")
        )
    if order.payment_status == PaymentStatus.DISPUTED:
        text = _("Your bank has disputed the payment. The transfer is on hold until the bank decides.")
        return Progress(Turn.WAIT, text)
    return None


def _unpaid(order: Order) -> Progress:
    if order.payment_status == PaymentStatus.PROCESSING:
        text = _("Your bank is processing the payment, which can take several days. Please do not pay again.")
        return Progress(Turn.WAIT, text)
    if is_over(order):
        return Progress(
            Turn.WAIT, _("We are closing this order, as soon as we are sure that it was not paid.")
        )
    text = _("We are waiting for your payment. The name is reserved for you until %s.")
    if order.payments.all():
        text = _("Your earlier payment was not used for this order. You can pay again until %s, or cancel.")
    elif any(attempt.status == Attempt.Status.FAILED for attempt in order.attempts.all()):
        text = _("Your payment did not go through. You can pay again until %s.")
    return Progress(Turn.PAY, text % moment_in_words(order.reserved_until))


def _hand_over(transfer: Transfer, cases: list[ReviewCase]) -> Progress:
    there = transfer.destination_label
    if transfer.stage == Stage.DESTINATION:
        return Progress(Turn.CHOOSE_DESTINATION, _("Tell us at which registrar you want to keep the name."))
    if transfer.stage == Stage.READY:
        return Progress(Turn.GET_CODE, _("Your transfer code is ready. Show it, then use it at %s.") % there)
    if transfer.stage == Stage.RELEASED and transfer.claimed_at:
        return Progress(Turn.WAIT, _("Thank you. We are checking that the name has arrived."))
    if transfer.stage == Stage.RELEASED and transfer.way == Transfer.Way.PUSH:
        return Progress(Turn.ACCEPT_PUSH, _("Sign in at %s and accept the name.") % there)
    if transfer.stage == Stage.RELEASED and transfer.move_pending:
        return Progress(
            Turn.USE_CODE, _("The transfer to %s is under way. It can take up to five days.") % there
        )
    if transfer.stage == Stage.RELEASED:
        return Progress(Turn.USE_CODE, _("Order a transfer of the name at %s, using your code.") % there)
    if by_hand := [case for case in cases if case.reason == Reason.MANUAL_TRANSFER]:
        return Progress(
            Turn.WAIT, f"{_('The seller is preparing the transfer by hand.')} {_news_by(by_hand)}"
        )
    return Progress(Turn.WAIT, _("We are preparing the transfer, and will e-mail you when it is your turn."))


def _news_by(cases: list[ReviewCase]) -> str:
    due = max(case.due_at for case in cases)
    return (
        _("Expect news by %s.") % moment_in_words(due)
        if due > timezone.now()
        else _("We will e-mail you with news.")
    )


def moment_in_words(moment: datetime) -> str:
    return f"{date_format(moment.astimezone(UTC), 'j F Y, H:i')} UTC"
