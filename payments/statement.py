"""Every payment and refund of an order, in the buyer's words. Why staff look at one is never said."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _

from core.money import Money
from orders.models import Order
from orders.reasons import Reason
from payments.balance import PaymentBalance
from payments.models import Attempt, Dispute, Refund
from payments.wire.provider import REVERSED


@dataclass(frozen=True)
class Line:
    at: datetime
    what: str
    amount: Money
    note: str = ""
    # Its outcome is still to come.
    pending: bool = False


def statement_of(order: Order, balances: list[PaymentBalance]) -> list[Line]:
    lines = list(_unfinished_payments(order))
    for balance in balances:
        lines += [_payment(balance, balances), *_returns(balance)]
    return sorted(lines, key=lambda line: line.at)


def _unfinished_payments(order: Order) -> Iterator[Line]:
    for attempt in order.attempts.all():
        if attempt.status == Attempt.Status.PROCESSING:
            note = _("Your bank has not finished sending it.")
            yield Line(attempt.created_at, _("Payment pending"), attempt.amount, note, pending=True)
        elif attempt.status == Attempt.Status.FAILED:
            yield Line(attempt.created_at, _("Payment failed"), attempt.amount, _("No money was taken."))


def _payment(balance: PaymentBalance, of_order: list[PaymentBalance]) -> Line:
    payment = balance.payment
    at, amount = payment.recorded_at, payment.amount
    if payment.stripe_status == REVERSED:
        return Line(at, _("Recorded by mistake"), amount, _("The seller has taken this entry back."))
    if not (balance.is_borne_out or balance.is_returned):
        note = _("We cannot match it with our payment provider's record. If you were charged, get in touch.")
        return Line(at, _("Payment not confirmed"), amount, note, pending=not payment.kept)
    if payment.accepted:
        settled = _("The seller says that the %s above the price was settled with you in another way.")
        note = settled % balance.excess if payment.excess_kept and balance.excess.minor else ""
        return Line(at, _("Payment received"), amount, note, pending=balance.owes_excess)
    # A purchase that was set aside has this objection too, but may have been the first.
    is_second = payment.objection == Reason.SECOND_PAYMENT and any(
        each.payment.pk < payment.pk and each.payment.overlaps(payment.covers) for each in of_order
    )
    what = _("Second payment received") if is_second else _("Payment received")
    if balance.is_undecided:
        note = _("It has not been counted towards this order. A person is looking at it.")
        return Line(at, what, amount, note, pending=True)
    return Line(at, what, amount, _("It was not used for this order."))


def _returns(balance: PaymentBalance) -> Iterator[Line]:
    # Stripe's times are whole seconds, and a lost webhook has the payment recorded late.
    earliest = balance.payment.recorded_at
    for refund in balance.refunds:
        yield _refund(refund, max(refund.created_at, earliest))
    known = {refund.intent_id for refund in balance.refunds}
    for intent in balance.intents:
        if intent.is_unsettled and intent.pk not in known:
            note = _("The seller is arranging it.")
            yield Line(intent.requested_at, _("Refund pending"), intent.amount, note, pending=True)
    for dispute in balance.disputes:
        yield _dispute(dispute, max(dispute.created_at, earliest))


def _refund(refund: Refund, at: datetime) -> Line:
    if refund.to_cash_balance:
        note = _("Stripe had no bank details of yours. The money comes back to the seller as a new payment.")
        return Line(at, _("Refund failed"), refund.amount, note)
    if refund.needs_bank_details:
        return Line(
            at, _("Refund pending"), refund.amount, _("It waits for your bank details."), pending=True
        )
    if refund.is_pending:
        return Line(at, _("Refund pending"), refund.amount, _("It is on its way to your bank."), pending=True)
    if refund.has_failed:
        return Line(at, _("Refund failed"), refund.amount, _("It could not be paid to you."))
    return Line(at, _("Refund made"), refund.amount, _("Your bank may take several days to show it."))


def _dispute(dispute: Dispute, at: datetime) -> Line:
    if dispute.is_open:
        return Line(at, _("Disputed by your bank"), dispute.amount, _("It has yet to decide."), pending=True)
    if dispute.is_charged_back:
        return Line(at, _("Returned by your bank"), dispute.amount)
    return Line(at, _("Dispute closed"), dispute.amount, _("The bank took no money back."))
