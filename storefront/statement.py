"""Every payment and refund of an order, in the buyer's words. Why staff look at one is never said."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _

from orders.models import Order
from orders.money import Money
from orders.reasons import Reason
from payments.books import Books
from payments.models import Attempt, Payment, Refund


@dataclass(frozen=True)
class Line:
    at: datetime
    what: str
    amount: Money
    note: str = ""
    # Its outcome is still to come.
    pending: bool = False


def statement_of(order: Order) -> list[Line]:
    lines = list(_unfinished_payments(order))
    for payment in order.payments.all():
        lines += [_payment(order, payment), *_returns(payment)]
    return sorted(lines, key=lambda line: line.at)


def _unfinished_payments(order: Order) -> Iterator[Line]:
    for attempt in order.attempts.all():
        if attempt.status == Attempt.Status.PROCESSING:
            note = _("Your bank has not finished sending it.")
            yield Line(attempt.created_at, _("Payment pending"), order.amount, note, pending=True)
        elif attempt.status == Attempt.Status.FAILED:
            yield Line(attempt.created_at, _("Payment failed"), order.amount, _("No money was taken."))


def _payment(order: Order, payment: Payment) -> Line:
    at, amount = payment.recorded_at, payment.amount
    if not Books(payment).is_borne_out:
        note = _("We cannot match it with our payment provider's record. If you were charged, get in touch.")
        return Line(at, _("Payment not confirmed"), amount, note, pending=not payment.kept)
    if payment.accepted:
        return Line(at, _("Payment received"), amount)
    what = (
        _("Second payment received") if payment.objection == Reason.SECOND_PAYMENT else _("Payment received")
    )
    charged_back = any(dispute.is_charged_back for dispute in payment.disputes.all())
    if charged_back or payment.refunded_minor >= payment.amount_minor:
        return Line(at, what, amount, _("It was not used for this order."))
    if payment.kept:
        return Line(at, what, amount, _("The seller has kept it. Get in touch if you did not agree to that."))
    note = _("It has not been counted towards this order. A person is looking at it.")
    return Line(at, what, amount, note, pending=True)


def _returns(payment: Payment) -> Iterator[Line]:
    # Stripe's times are whole seconds, and a lost webhook has the payment recorded late.
    earliest = payment.recorded_at
    for refund in payment.refunds.all():
        yield _refund(refund, max(refund.created_at, earliest))
    known = {refund.intent_id for refund in payment.refunds.all()}
    for intent in payment.refund_intents.all():
        if intent.is_unsettled and intent.pk not in known:
            note = _("The seller is arranging it.")
            yield Line(intent.requested_at, _("Refund pending"), intent.amount, note, pending=True)
    for dispute in payment.disputes.all():
        if dispute.is_charged_back:
            yield Line(max(dispute.created_at, earliest), _("Returned by your bank"), dispute.amount)


def _refund(refund: Refund, at: datetime) -> Line:
    if refund.is_pending:
        return Line(at, _("Refund pending"), refund.amount, _("It is on its way to your bank."), pending=True)
    if refund.has_failed:
        note = _("It could not be paid to you. The seller has been told.")
        return Line(at, _("Refund failed"), refund.amount, note)
    return Line(at, _("Refund made"), refund.amount, _("Your bank may take several days to show it."))
