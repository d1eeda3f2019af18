"""Where an order stands for its buyer: exactly one situation for any facts."""

from enum import StrEnum, auto
from typing import assert_never

from django.utils import timezone

from fulfillment.models import Transfer
from orders.models import Order, ReviewCase
from orders.reasons import Reason
from orders.states import PaymentStatus, State
from payments.balance import PaymentBalance
from payments.collecting.attempts import is_off_sale, is_over
from payments.leases.position import Position
from payments.models import Attempt
from payments.schedule import reversible_until

Stage = Transfer.Stage


class Situation(StrEnum):
    TO_PAY = auto()
    PAYMENT_FAILED = auto()
    PAYMENT_UNUSED = auto()
    PROCESSING = auto()
    PROCESSING_OFF_SALE = auto()
    CLOSING = auto()
    CHECKING_PAYMENT = auto()
    PAID_OFF_SALE = auto()
    DISPUTED = auto()
    REFUNDING = auto()

    LEASING = auto()
    SAVING_CARD = auto()
    LEASE_BY_LINK = auto()
    LEASE_OVERDUE = auto()
    LEASE_ON_HOLD = auto()
    LEASE_ENDING = auto()
    LEASE_ENDED = auto()

    CHECKING_ORDER = auto()
    NAME_IN_DOUBT = auto()
    BARRED = auto()
    PAUSED = auto()
    CLEARING = auto()
    AT_THE_GATE = auto()
    TO_CHOOSE = auto()
    LOCKED = auto()
    PREPARING = auto()
    BY_HAND = auto()
    CODE_READY = auto()
    CODE_SHOWN = auto()
    MOVING = auto()
    PUSHED = auto()
    CLAIMED = auto()
    STOPPED = auto()
    COMPLETE = auto()

    CLOSED_WITH_MONEY = auto()
    REFUNDED = auto()
    CHARGED_BACK = auto()
    CLOSED = auto()
    CANCELLED = auto()
    OFF_SALE = auto()
    EXPIRED = auto()


def situation_of(
    order: Order, balances: list[PaymentBalance], cases: list[ReviewCase], *, paused: bool
) -> Situation:
    """`cases` are the open ones."""
    status, reasons = PaymentStatus(order.payment_status), {case.reason for case in cases}
    if order.fulfilled_at:
        return Situation.COMPLETE
    if any(_undoes_the_sale(balance, order) for balance in balances):
        return Situation.REFUNDING
    match status:
        case PaymentStatus.REFUNDED:
            return Situation.REFUNDED
        case PaymentStatus.CHARGED_BACK:
            return Situation.CHARGED_BACK
        case PaymentStatus.DISPUTED:
            return Situation.CLOSED if order.closed_as else Situation.DISPUTED
        case PaymentStatus.UNDER_REVIEW:
            if order.closed_as and any(balance.held.minor for balance in balances):
                return Situation.CLOSED_WITH_MONEY
            return Situation.PAID_OFF_SALE if Reason.NAME_OFF_SALE in reasons else Situation.CHECKING_PAYMENT
        case PaymentStatus.PROCESSING:
            return Situation.PROCESSING_OFF_SALE if is_off_sale(order) else Situation.PROCESSING
        case PaymentStatus.UNPAID | PaymentStatus.KEPT:
            return _closed(order, balances) if order.closed_as else _unpaid(order, balances)
        case PaymentStatus.PARTLY_PAID:
            return _ended(balances) if order.has_ended_early else _leasing(Position(order))
        case PaymentStatus.CONFIRMED:
            return _paid(order, cases, paused=paused)
    assert_never(status)


def _undoes_the_sale(balance: PaymentBalance, order: Order) -> bool:
    if balance.payment.accepted:
        return balance.price_is_going_back
    return balance.on_its_way_back > 0 and (order.first_paid_at is None or order.money_returned)


def _leasing(position: Position) -> Situation:
    if position.order.lease_ended_at:
        return Situation.LEASE_ENDING
    if not position.takes_money:
        return Situation.LEASE_ON_HOLD
    if position.is_saving_card:
        return Situation.SAVING_CARD
    if position.charge_at:
        return Situation.LEASING
    return Situation.LEASE_OVERDUE if position.awaits_buyer(timezone.now()) else Situation.LEASE_BY_LINK


def _ended(balances: list[PaymentBalance]) -> Situation:
    """Once anything has gone back, or should have, not all that was paid stays with the seller."""
    is_whole = not any(each.refunds or each.intents or each.charged_back for each in balances)
    return Situation.LEASE_ENDED if is_whole else Situation.CLOSED


def _closed(order: Order, balances: list[PaymentBalance]) -> Situation:
    if order.closed_as == State.CANCELLED:
        return Situation.CANCELLED if order.cancel_requested_at or balances else Situation.OFF_SALE
    return Situation.CLOSED if balances else Situation.EXPIRED


def _unpaid(order: Order, balances: list[PaymentBalance]) -> Situation:
    if is_over(order):
        return Situation.CLOSING
    if balances:
        return Situation.PAYMENT_UNUSED
    has_failed = any(attempt.status == Attempt.Status.FAILED for attempt in order.attempts.all())
    return Situation.PAYMENT_FAILED if has_failed else Situation.TO_PAY


def _paid(order: Order, cases: list[ReviewCase], *, paused: bool) -> Situation:
    transfer: Transfer | None = getattr(order, "transfer", None)
    waits = [case for case in cases if case.blocking or case.reason == Reason.RELEASE_APPROVAL]
    if any("registry_status" in case.evidence for case in waits):
        return Situation.BARRED
    if any(case.reason == Reason.NAME_GONE for case in waits):
        return Situation.NAME_IN_DOUBT
    if (
        transfer
        and not transfer.exposed_at
        and waits
        and all("locked_until" in case.evidence for case in waits)
    ):
        return Situation.LOCKED
    if waits:
        return Situation.CHECKING_ORDER
    if not (transfer and transfer.exposed_at) and reversible_until(order.payments.all(), timezone.now()):
        return Situation.CLEARING
    if transfer is None:
        return Situation.PAUSED if paused else Situation.AT_THE_GATE
    return _handing_over(transfer, cases, paused=paused)


def _handing_over(transfer: Transfer, cases: list[ReviewCase], *, paused: bool) -> Situation:
    match stage := Stage(transfer.stage):
        case Stage.DESTINATION:
            return Situation.TO_CHOOSE
        case Stage.PREPARING | Stage.READY if paused:
            return Situation.PAUSED
        case Stage.PREPARING | Stage.PUSHING:
            by_hand = any(case.reason == Reason.MANUAL_TRANSFER for case in cases)
            return Situation.BY_HAND if by_hand else Situation.PREPARING
        case Stage.READY:
            return Situation.CODE_READY
        case Stage.RELEASED:
            if transfer.claimed_at:
                return Situation.CLAIMED
            if transfer.way == Transfer.Way.PUSH:
                return Situation.PUSHED
            return Situation.MOVING if transfer.move_pending else Situation.CODE_SHOWN
        case Stage.WITHDRAWING | Stage.WITHDRAWN:
            return Situation.STOPPED
        case Stage.COMPLETE:
            return Situation.COMPLETE
    assert_never(stage)
