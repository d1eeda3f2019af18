"""What staff can decide about money. Each decision reads Stripe first, so none is made on old news."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone
from django.utils.translation import gettext as _

from core.money import Money
from orders.cases import close_all
from orders.evidence_kinds import Problem
from orders.mail import Milestone, notify
from orders.models import Order, ReviewCase
from orders.reasons import OBJECTIONS, STOPS, Reason, Resolution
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
from payments.balance import PaymentBalance
from payments.collecting import attempts
from payments.models import Payment, RefundIntent
from payments.recording import facts_and_cases, recorder
from payments.recording.recorder import Origin, locked_money
from payments.recording.sync import sync_order, sync_payment
from payments.stripe import gateway


def reread(decision: Decision) -> None:
    origin = Origin(Payment.Source.STAFF, decision.cause)
    if decision.about.order:
        sync_order(decision.about.order, origin)
    elif decision.about.payment_id:
        sync_payment(decision.about.payment_id, origin)


def balances_of(about: Matter) -> list[PaymentBalance]:
    found = about.order.payments.all() if about.order else Payment.objects.filter(payment_id=about.payment_id)
    return [PaymentBalance.of(payment) for payment in found]


def balance_among(balances: list[PaymentBalance], about: Matter) -> PaymentBalance | None:
    """Those of the payment that the matter is about, or else of its order's purchase."""
    if about.payment_id:
        return next((each for each in balances if each.payment.payment_id == about.payment_id), None)
    return next((each for each in balances if each.payment.accepted), None)


def balance_of(about: Matter) -> PaymentBalance:
    if balance := balance_among(balances_of(about), about):
        return balance
    raise Unfit


def require_no_refund(about: Matter) -> None:
    balance = balance_of(about)
    is_going_back = balance.price_is_going_back if balance.payment.accepted else balance.on_its_way_back
    require(not is_going_back, _("A refund is under way. Its outcome comes first."))


def _current_balance(decision: Decision) -> PaymentBalance:
    return PaymentBalance.of(Payment.objects.get(payment_id=decision.about.payment_id))


def may_approve(about: Matter) -> None:
    case = case_for(about, Reason.RELEASE_APPROVAL, *STOPS)
    require(case.blocking or case.reason == Reason.RELEASE_APPROVAL)
    require_no_refund(about)
    require(
        not facts_and_cases.name_has_gone(order_of(about)), _("The name is sold elsewhere, withheld or gone.")
    )
    undecided = {(stop.reason, stop.subject) for stop in balance_of(about).stops() if not stop.approvable}
    require(
        (case.reason, case.subject) not in undecided,
        _("This cannot be approved until Stripe shows it settled and the money ours."),
    )


def approve_release(decision: Decision) -> None:
    """Waive exactly the evidence shown. Anything newer opens a case of its own."""
    reread(decision)
    with resolving_for_order(decision, may_approve, Resolution.APPROVED, waive=True) as order:
        facts_and_cases.update(order)


def may_mark_dealt_with(about: Matter) -> None:
    case = case_for(about, Reason.NAME_UNPAID, Reason.REFUND_OVERTAKEN, *STOPS)
    require(not case.blocking)


def mark_dealt_with(decision: Decision) -> None:
    """Close a doubt about money on which no name waits."""
    reread(decision)
    with resolving(decision, may_mark_dealt_with, Resolution.DISMISSED, waive=True):
        pass


def may_accept(about: Matter) -> None:
    case_for(about, *OBJECTIONS)
    order, balance = order_of(about), balance_of(about)
    others = [other for other in balances_of(about) if other.payment != balance.payment]
    has_purchase = any(other.payment.accepted and not other.is_returned for other in others)
    require(not has_purchase, _("This order already has its payment."))
    require_no_refund(about)
    require(balance.is_borne_out, _("Stripe does not bear this payment out."))
    taken = Order.objects.filter(domain=order.domain_id, holds_name=True).exclude(pk=order.pk)
    is_free = order.fulfilled_at or not (attempts.is_off_sale(order) or taken.exists())
    require(is_free, _("The name is no longer free: it is off sale, or another order holds it."))


def accept_payment(decision: Decision) -> None:
    """Accept a mismatch as the purchase, and reinstate the order if it has closed."""
    reread(decision)
    with resolving_for_order(decision, may_accept, Resolution.ACCEPTED) as order:
        payment = _current_balance(decision).payment
        # Of two payments, the wrong one went back. Should it return, it is the extra one.
        earlier = order.payments.filter(accepted=True).exclude(pk=payment.pk)
        earlier.update(accepted=False, objection=Reason.SECOND_PAYMENT)
        order.holds_name, order.closed_as, order.cancel_requested_at = True, "", None
        if payment.accepted:  # Its confirmation was mailed the first time.
            notify(order, Milestone.UPDATE, key=f"case:{decision.case.pk}")
        payment.accepted = True
        payment.save(update_fields=["accepted"])
        recorder.accept(order, payment, decision.cause)
        facts_and_cases.update(order)


def may_keep(about: Matter) -> None:
    case_for(about, *OBJECTIONS)
    require_no_refund(about)


def keep_payment(decision: Decision) -> None:
    """Neither accept the payment nor return it: it was settled with the buyer in another way."""
    reread(decision)
    with _resolving_money(decision, may_keep, Resolution.KEPT):
        _keep(decision)


def may_keep_excess(about: Matter) -> None:
    case_for(about, Reason.EXCESS_PAYMENT)
    require(not balance_of(about).on_its_way_back, _("A refund is under way. Its outcome comes first."))


def keep_excess(decision: Decision) -> None:
    reread(decision)
    with _resolving_money(decision, may_keep_excess, Resolution.KEPT):
        Payment.objects.filter(payment_id=decision.about.payment_id).update(excess_kept=True)
        _tell_of_keeping(decision, _current_balance(decision).excess)


@contextmanager
def _resolving_money(
    decision: Decision, precondition: Precondition, resolution: Resolution
) -> Iterator[None]:
    """For cases whose payment may have no order."""
    if decision.about.order:
        with resolving_for_order(decision, precondition, resolution) as order:
            yield
            facts_and_cases.update(order)
    else:
        with (
            locked_money(None, decision.about.payment_id, decision.cause),
            resolving(decision, precondition, resolution),
        ):
            yield


def _keep(decision: Decision) -> None:
    Payment.objects.filter(payment_id=decision.about.payment_id).update(accepted=False, kept=True)
    doubts = ReviewCase.objects.filter(payment_id=decision.about.payment_id)
    close_all(doubts.filter(reason=Reason.REFUND_FAILED), Resolution.PAYMENT_KEPT, waive=True)
    close_all(doubts.exclude(reason__in=[Reason.DISPUTE, Reason.REFUND_UNKNOWN]), Resolution.PAYMENT_KEPT)
    _tell_of_keeping(decision, _current_balance(decision).held)


def _tell_of_keeping(decision: Decision, amount: Money) -> None:
    if decision.about.order and amount.minor:
        notify(decision.order, Milestone.KEPT, key=f"case:{decision.case.pk}", amount=amount)


def may_call_off(about: Matter) -> None:
    """Only where no refund can end the sale: the money never came, was partly charged back, or bounces."""
    case = case_for(about, Reason.STRIPE_DISAGREES, Reason.DISPUTE, Reason.REFUND_FAILED)
    order, balance = order_of(about), balance_of(about)
    require(
        balance.payment.accepted
        and not (order.fulfilled_at or balance.is_returned or balance.on_its_way_back)
    )
    require(case.reason == Reason.REFUND_FAILED or not balance.is_borne_out or balance.charged_back)


def call_off(decision: Decision) -> None:
    reread(decision)
    decision.check(may_call_off)
    balance = _current_balance(decision)
    if balance.payment.session_id and not balance.is_borne_out:
        # If the event was false, its session may still be open.
        gateway.expire_session(balance.payment.session_id)
    with resolving_for_order(decision, may_call_off, Resolution.CALLED_OFF, waive=True) as order:
        _keep(decision)
        order.closed_as = State.CANCELLED
        facts_and_cases.update(order)


def may_confirm_refund_not_made(about: Matter) -> None:
    case_for(about, Reason.REFUND_UNKNOWN)


def confirm_refund_not_made(decision: Decision) -> None:
    reread(decision)
    with _resolving_money(decision, may_confirm_refund_not_made, Resolution.NOT_MADE):
        RefundIntent.objects.filter(pk=decision.case.subject, status=RefundIntent.Status.UNKNOWN).update(
            status=RefundIntent.Status.NOT_MADE,
            problem=Problem.REFUND_RULED_OUT(),
            failed_at=timezone.now(),
        )
