"""What staff can decide about money. Each decision reads Stripe first, so none is made on old news."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.utils.translation import gettext as _

from orders.cases import close_all
from orders.catalog.models import Domain
from orders.errors import Refusal
from orders.models import Order, ReviewCase
from orders.reasons import OBJECTIONS, STOPS, Reason
from orders.resolution import Decision, dismiss, resolving, resolving_for_order
from orders.states import State
from payments import gateway, settlement, standing
from payments.books import Books
from payments.checks import check_order, check_payment
from payments.models import Payment, RefundIntent
from payments.settlement import Tip, locked_money

ENDS_WITHOUT_REFUND = (Reason.STRIPE_DISAGREES, Reason.DISPUTE, Reason.REFUND_FAILED)


def reread(decision: Decision) -> None:
    tip = Tip(Payment.Source.STAFF, decision.cause)
    if decision.case.order:
        check_order(decision.case.order, tip)
    elif decision.case.payment_id:
        check_payment(decision.case.payment_id, tip)


def _books(decision: Decision) -> Books:
    return Books.of(Payment.objects.get(payment_id=decision.case.payment_id))


def approve_release(decision: Decision) -> None:
    """Waive exactly the evidence shown. Anything newer opens a case of its own."""
    reread(decision)
    case = decision.case
    with resolving_for_order(decision, STOPS | {Reason.RELEASE_APPROVAL}, "approved", waive=True) as order:
        for stop in _books(decision).stops():
            if (stop.reason, stop.subject) == (case.reason, case.subject) and not stop.approvable:
                raise Refusal(_("This cannot be approved until Stripe shows it settled and the money ours."))
        standing.update(order)


def mark_dealt_with(decision: Decision) -> None:
    """Close a doubt about money on which no name waits."""
    reread(decision)
    dismiss(decision)


def accept_payment(decision: Decision) -> None:
    """Accept a mismatch as the purchase, and reinstate the order if it has closed and its name is free."""
    reread(decision)
    with resolving_for_order(decision, OBJECTIONS, "accepted") as order:
        books = _books(decision)
        payment = books.payment
        if earlier := order.payments.filter(accepted=True).exclude(pk=payment.pk).first():
            if not Books.of(earlier).is_returned:
                raise Refusal(_("This order already has its payment. Refund this one, or keep it."))
            # Of two payments, the wrong one went back. Should it return, it is the extra one.
            earlier.accepted, earlier.objection = False, Reason.SECOND_PAYMENT
            earlier.save(update_fields=["accepted", "objection"])
        if books.on_its_way_back or not books.is_borne_out:
            raise Refusal(_("This payment is being refunded, or Stripe does not bear it out."))
        if order.closed_as:
            _reinstate(order)
        payment.accepted = True
        payment.save(update_fields=["accepted"])
        settlement.accept(order, payment, decision.cause)
        standing.update(order)


def _reinstate(order: Order) -> None:
    taken = Order.objects.filter(domain=order.domain, holds_name=True).exclude(pk=order.pk).exists()
    if taken or order.domain.status not in Domain.ON_OFFER:
        raise Refusal(
            _("The name is no longer free, so this order cannot be reinstated. Refund the payment.")
        )
    order.holds_name, order.closed_as, order.cancel_requested_at = True, "", None


def keep_payment(decision: Decision) -> None:
    """Neither accept the payment nor return it: it was settled with the buyer in another way."""
    reread(decision)
    with _resolving_money(decision, OBJECTIONS, "kept"):
        _keep(decision)


@contextmanager
def _resolving_money(decision: Decision, fits: Collection[Reason], resolution: str) -> Iterator[None]:
    """For cases whose payment may have no order."""
    if decision.case.order:
        with resolving_for_order(decision, fits, resolution) as order:
            yield
            standing.update(order)
    else:
        with (
            locked_money(None, decision.case.payment_id, decision.cause),
            resolving(decision, fits, resolution),
        ):
            yield


def _keep(decision: Decision) -> None:
    Payment.objects.filter(payment_id=decision.case.payment_id).update(accepted=False, kept=True)
    doubts = ReviewCase.objects.filter(payment_id=decision.case.payment_id)
    close_all(doubts.exclude(reason__in=[Reason.DISPUTE, Reason.REFUND_UNKNOWN]), "payment kept")


def may_call_off(order: Order, books: Books, reason: str) -> bool:
    """Only where no refund can end the sale: the money never came, was partly charged back, or bounces."""
    if order.fulfilled_at or books.is_returned or books.on_its_way_back or not books.payment.accepted:
        return False
    return reason == Reason.REFUND_FAILED or not books.is_borne_out or books.charged_back > 0


def call_off(decision: Decision) -> None:
    reread(decision)
    session_id = _books(decision).payment.session_id
    if session_id and not _books(decision).is_borne_out:
        # If the event was false, its session may still be open.
        gateway.expire_session(session_id)
    with resolving_for_order(decision, ENDS_WITHOUT_REFUND, "called off", waive=True) as order:
        if not may_call_off(order, _books(decision), decision.case.reason):
            raise Refusal(_("This sale cannot be called off. Approve it, or refund the payment."))
        _keep(decision)
        order.closed_as = State.CANCELLED
        standing.update(order)


def confirm_refund_not_made(decision: Decision) -> None:
    reread(decision)
    case = decision.case
    with _resolving_money(decision, [Reason.REFUND_UNKNOWN], "not made"):
        RefundIntent.objects.filter(pk=case.subject, status=RefundIntent.Status.UNKNOWN).update(
            status=RefundIntent.Status.NOT_MADE, problem="Staff confirmed that Stripe made no refund."
        )
