"""What staff can decide about money. Each decision reads Stripe first, so none is made on old news."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone
from django.utils.translation import gettext as _

from orders.cases import close_all
from orders.mail import Milestone, notify
from orders.models import Order, ReviewCase
from orders.money import Money
from orders.reasons import OBJECTIONS, STOPS, Reason
from orders.resolution import (
    Decision,
    Matter,
    Precondition,
    Unfit,
    case_for,
    order_of,
    require,
    resolving,
    resolving_for_order,
)
from orders.states import State
from payments import attempts, gateway, settlement, standing
from payments.books import Books
from payments.checks import check_order, check_payment
from payments.models import Payment, RefundIntent
from payments.settlement import Tip, locked_money


def reread(decision: Decision) -> None:
    tip = Tip(Payment.Source.STAFF, decision.cause)
    if decision.about.order:
        check_order(decision.about.order, tip)
    elif decision.about.payment_id:
        check_payment(decision.about.payment_id, tip)


def all_books_of(about: Matter) -> list[Books]:
    found = about.order.payments.all() if about.order else Payment.objects.filter(payment_id=about.payment_id)
    return [Books.of(payment) for payment in found]


def books_among(all_books: list[Books], about: Matter) -> Books | None:
    """Those of the payment that the matter is about, or else of its order's purchase."""
    if about.payment_id:
        return next((each for each in all_books if each.payment.payment_id == about.payment_id), None)
    return next((each for each in all_books if each.payment.accepted), None)


def books_of(about: Matter) -> Books:
    if books := books_among(all_books_of(about), about):
        return books
    raise Unfit


def require_no_refund(about: Matter) -> None:
    books = books_of(about)
    is_going_back = books.price_is_going_back if books.payment.accepted else books.on_its_way_back
    require(not is_going_back, _("A refund is under way. Its outcome comes first."))


def _current_books(decision: Decision) -> Books:
    return Books.of(Payment.objects.get(payment_id=decision.about.payment_id))


def may_approve(about: Matter) -> None:
    case = case_for(about, Reason.RELEASE_APPROVAL, *STOPS)
    require(case.blocking or case.reason == Reason.RELEASE_APPROVAL)
    require_no_refund(about)
    require(not standing.name_has_gone(order_of(about)), _("The name is sold elsewhere, withheld or gone."))
    undecided = {(stop.reason, stop.subject) for stop in books_of(about).stops() if not stop.approvable}
    require(
        (case.reason, case.subject) not in undecided,
        _("This cannot be approved until Stripe shows it settled and the money ours."),
    )


def approve_release(decision: Decision) -> None:
    """Waive exactly the evidence shown. Anything newer opens a case of its own."""
    reread(decision)
    with resolving_for_order(decision, may_approve, "approved", waive=True) as order:
        standing.update(order)


def may_mark_dealt_with(about: Matter) -> None:
    case = case_for(about, Reason.NAME_UNPAID, Reason.REFUND_OVERTAKEN, *STOPS)
    require(not case.blocking)


def mark_dealt_with(decision: Decision) -> None:
    """Close a doubt about money on which no name waits."""
    reread(decision)
    with resolving(decision, may_mark_dealt_with, "dismissed", waive=True):
        pass


def may_accept(about: Matter) -> None:
    case_for(about, *OBJECTIONS)
    order, books = order_of(about), books_of(about)
    others = [other for other in all_books_of(about) if other.payment != books.payment]
    has_purchase = any(other.payment.accepted and not other.is_returned for other in others)
    require(not has_purchase, _("This order already has its payment."))
    require_no_refund(about)
    require(books.is_borne_out, _("Stripe does not bear this payment out."))
    taken = Order.objects.filter(domain=order.domain_id, holds_name=True).exclude(pk=order.pk)
    is_free = order.fulfilled_at or not (attempts.is_off_sale(order) or taken.exists())
    require(is_free, _("The name is no longer free: it is off sale, or another order holds it."))


def accept_payment(decision: Decision) -> None:
    """Accept a mismatch as the purchase, and reinstate the order if it has closed."""
    reread(decision)
    with resolving_for_order(decision, may_accept, "accepted") as order:
        payment = _current_books(decision).payment
        # Of two payments, the wrong one went back. Should it return, it is the extra one.
        earlier = order.payments.filter(accepted=True).exclude(pk=payment.pk)
        earlier.update(accepted=False, objection=Reason.SECOND_PAYMENT)
        order.holds_name, order.closed_as, order.cancel_requested_at = True, "", None
        if payment.accepted:  # Its confirmation was mailed the first time.
            notify(order, Milestone.UPDATE, key=f"case:{decision.case.pk}")
        payment.accepted = True
        payment.save(update_fields=["accepted"])
        settlement.accept(order, payment, decision.cause)
        standing.update(order)


def may_keep(about: Matter) -> None:
    case_for(about, *OBJECTIONS)
    require_no_refund(about)


def keep_payment(decision: Decision) -> None:
    """Neither accept the payment nor return it: it was settled with the buyer in another way."""
    reread(decision)
    with _resolving_money(decision, may_keep, "kept"):
        _keep(decision)


def may_keep_excess(about: Matter) -> None:
    case_for(about, Reason.EXCESS_PAYMENT)
    require(not books_of(about).on_its_way_back, _("A refund is under way. Its outcome comes first."))


def keep_excess(decision: Decision) -> None:
    reread(decision)
    with _resolving_money(decision, may_keep_excess, "kept"):
        Payment.objects.filter(payment_id=decision.about.payment_id).update(excess_kept=True)
        _tell_of_keeping(decision, _current_books(decision).excess)


@contextmanager
def _resolving_money(decision: Decision, precondition: Precondition, resolution: str) -> Iterator[None]:
    """For cases whose payment may have no order."""
    if decision.about.order:
        with resolving_for_order(decision, precondition, resolution) as order:
            yield
            standing.update(order)
    else:
        with (
            locked_money(None, decision.about.payment_id, decision.cause),
            resolving(decision, precondition, resolution),
        ):
            yield


def _keep(decision: Decision) -> None:
    Payment.objects.filter(payment_id=decision.about.payment_id).update(accepted=False, kept=True)
    doubts = ReviewCase.objects.filter(payment_id=decision.about.payment_id)
    close_all(doubts.filter(reason=Reason.REFUND_FAILED), "payment kept", waive=True)
    close_all(doubts.exclude(reason__in=[Reason.DISPUTE, Reason.REFUND_UNKNOWN]), "payment kept")
    _tell_of_keeping(decision, _current_books(decision).held)


def _tell_of_keeping(decision: Decision, amount: Money) -> None:
    if decision.about.order and amount.minor:
        notify(decision.order, Milestone.KEPT, key=f"case:{decision.case.pk}", amount=str(amount))


def may_call_off(about: Matter) -> None:
    """Only where no refund can end the sale: the money never came, was partly charged back, or bounces."""
    case = case_for(about, Reason.STRIPE_DISAGREES, Reason.DISPUTE, Reason.REFUND_FAILED)
    order, books = order_of(about), books_of(about)
    require(books.payment.accepted and not (order.fulfilled_at or books.is_returned or books.on_its_way_back))
    require(case.reason == Reason.REFUND_FAILED or not books.is_borne_out or books.charged_back)


def call_off(decision: Decision) -> None:
    reread(decision)
    decision.check(may_call_off)
    books = _current_books(decision)
    if books.payment.session_id and not books.is_borne_out:
        # If the event was false, its session may still be open.
        gateway.expire_session(books.payment.session_id)
    with resolving_for_order(decision, may_call_off, "called off", waive=True) as order:
        _keep(decision)
        order.closed_as = State.CANCELLED
        standing.update(order)


def may_confirm_refund_not_made(about: Matter) -> None:
    case_for(about, Reason.REFUND_UNKNOWN)


def confirm_refund_not_made(decision: Decision) -> None:
    reread(decision)
    with _resolving_money(decision, may_confirm_refund_not_made, "not made"):
        RefundIntent.objects.filter(pk=decision.case.subject, status=RefundIntent.Status.UNKNOWN).update(
            status=RefundIntent.Status.NOT_MADE,
            problem="Staff confirmed that Stripe made no refund.",
            failed_at=timezone.now(),
        )
