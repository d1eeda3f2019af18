"""What staff can decide about money. Each decision asks the provider first, so none rests on old news."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone
from django.utils.translation import gettext as _

from core.money import Money
from orders.cases import close_all
from orders.evidence_kinds import Problem
from orders.mail import Milestone, notify
from orders.models import Order, ReviewCase
from orders.offers.models import Offer
from orders.reasons import OBJECTIONS, STOPS, Reason, Resolution
from orders.resolution import (
    Decision,
    Matter,
    Precondition,
    case_for,
    order_of,
    require,
    resolving,
    resolving_for_order,
)
from orders.states import State
from payments.balance import PaymentBalance
from payments.collecting import attempts
from payments.matters import balance_of, balances_of, purchases_among
from payments.models import Payment, RefundIntent
from payments.providers.directory import channel_of
from payments.recording import facts_and_cases, recorder
from payments.recording.recorder import Origin, locked_money
from payments.recording.sync import sync_order, sync_payment
from payments.signals import payment_undone
from payments.wire.second_person import require_second_person


def reread(decision: Decision) -> None:
    origin = Origin(Payment.Source.STAFF, decision.cause)
    if decision.about.order:
        sync_order(decision.about.order, origin)
    elif decision.about.payment_id:
        sync_payment(decision.about.payment_id, origin)


def require_no_refund(about: Matter) -> None:
    balance = balance_of(about)
    if balance.payment.accepted:
        is_going_back = any(each.price_is_going_back for each in purchases_among(balances_of(about)))
    else:
        is_going_back = balance.on_its_way_back > 0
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
        require_second_person(Matter(order, decision.case), decision.staff)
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
    has_purchase = any(not other.is_returned for other in _rivals(about, balance.payment))
    require(not has_purchase, _("This order already has its payment."))
    require(not (order.lease_ended_at and order.closed_as), "The lease has ended. Refund or keep it.")
    erased = _("This buyer's personal data was erased, so nobody could receive the name. Refund the payment.")
    require(order.buyer_email, erased)
    require_no_refund(about)
    require(balance.is_borne_out, _("Stripe does not bear this payment out."))
    taken = Order.objects.filter(domain=order.domain_id, holds_name=True).exclude(pk=order.pk)
    promised = Offer.objects.reserving().filter(domain=order.domain_id).exclude(buyer=order.buyer_id)
    is_free = order.fulfilled_at or not (attempts.is_off_sale(order) or taken.exists() or promised.exists())
    require(is_free, _("The name is no longer free: it is off sale, or another order or an offer holds it."))


def _rivals(about: Matter, payment: Payment) -> list[PaymentBalance]:
    """The other purchases for its instalments."""
    purchases = purchases_among(balances_of(about))
    return [each for each in purchases if each.payment != payment and each.payment.overlaps(payment.covers)]


def _set_aside(purchases: list[PaymentBalance]) -> None:
    """For purchases that have gone back. Should the money return, each is an extra payment."""
    returned = Payment.objects.filter(pk__in=[each.payment.pk for each in purchases])
    returned.update(accepted=False, objection=Reason.SECOND_PAYMENT)
    for each in purchases:
        payment_undone.send(Payment, payment=each.payment)


def accept_payment(decision: Decision) -> None:
    """Accept a mismatch as the purchase, and reinstate the order if it has closed."""
    reread(decision)
    with resolving_for_order(decision, may_accept, Resolution.ACCEPTED) as order:
        payment = _current_balance(decision).payment
        # Of two payments, the wrong one went back.
        _set_aside(_rivals(Matter(order), payment))
        order.holds_name, order.closed_as, order.cancel_requested_at = True, "", None
        if payment.accepted:  # Its confirmation was mailed the first time.
            notify(order, Milestone.UPDATE, key=f"case:{decision.case.pk}")
        payment.accepted = True
        payment.save(update_fields=["accepted"])
        recorder.accept(order, payment, decision.cause)
        facts_and_cases.update(order)


def may_ask_again(about: Matter) -> None:
    require(case_for(about, Reason.PARTIAL_REFUND, Reason.DISPUTE).blocking)
    balance = balance_of(about)
    require(balance.payment.accepted and balance.is_returned and not balance.is_disputed)


def ask_again(decision: Decision) -> None:
    """An instalment that has gone back is owed once more, and the lease goes on."""
    reread(decision)
    with resolving_for_order(decision, may_ask_again, Resolution.OWED_AGAIN) as order:
        _set_aside([_current_balance(decision)])
        close_all(order.cases.filter(reason=Reason.RELEASE_APPROVAL), Resolution.OWED_AGAIN)
        facts_and_cases.update(order)
        notify(order, Milestone.UPDATE, key=f"case:{decision.case.pk}")


def may_keep(about: Matter) -> None:
    case_for(about, *OBJECTIONS)
    require_no_refund(about)


def keep_payment(decision: Decision) -> None:
    """Neither accept the payment nor return it: it was settled with the buyer in another way."""
    reread(decision)
    with _resolving_money(decision, may_keep, Resolution.KEPT):
        _keep(decision, [decision.about.payment_id])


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


def _keep(decision: Decision, payment_ids: list[str]) -> None:
    payments = Payment.objects.filter(payment_id__in=payment_ids)
    payments.update(accepted=False, kept=True)
    _close_doubts(payment_ids)
    for payment in payments:
        _tell_of_keeping(decision, PaymentBalance.of(payment).held)


def _close_doubts(payment_ids: list[str]) -> None:
    doubts = ReviewCase.objects.filter(payment_id__in=payment_ids)
    close_all(doubts.filter(reason=Reason.REFUND_FAILED), Resolution.PAYMENT_KEPT, waive=True)
    close_all(doubts.exclude(reason__in=[Reason.DISPUTE, Reason.REFUND_UNKNOWN]), Resolution.PAYMENT_KEPT)


def _tell_of_keeping(decision: Decision, amount: Money) -> None:
    """One message for each decision: its account of the order shows any further payments."""
    if decision.about.order and amount.minor:
        notify(decision.order, Milestone.KEPT, key=f"case:{decision.case.pk}", amount=amount)


def may_call_off(about: Matter) -> None:
    """Only where no refund can end the sale: the money never came, was partly charged back, or bounces.

    Or where one instalment has gone back, and the seller is to keep the others.
    """
    case = case_for(
        about, Reason.STRIPE_DISAGREES, Reason.DISPUTE, Reason.REFUND_FAILED, Reason.PARTIAL_REFUND
    )
    order, balance = order_of(about), balance_of(about)
    require(balance.payment.accepted and not (order.fulfilled_at or order.money_returned))
    require(not order.has_ended_early)
    require(not any(each.on_its_way_back for each in purchases_among(balances_of(about))))
    if case.reason == Reason.PARTIAL_REFUND:
        require(balance.is_returned)
    else:
        require(case.reason == Reason.REFUND_FAILED or not balance.is_borne_out or balance.charged_back)


def call_off(decision: Decision) -> None:
    reread(decision)
    decision.check(may_call_off)
    balance = _current_balance(decision)
    if (attempt := balance.payment.attempt) and not balance.is_borne_out:
        # If the event was false, its session may still be open.
        channel_of(attempt).cancel(attempt)
    with resolving_for_order(decision, may_call_off, Resolution.CALLED_OFF, waive=True) as order:
        purchases = purchases_among(balances_of(Matter(order)))
        # A lease's other instalments were earned, as when it ends early in any other way.
        earned = [e.payment.payment_id for e in purchases if e.payment != balance.payment and e.is_borne_out]
        _keep(decision, [e.payment.payment_id for e in purchases if e.payment.payment_id not in earned])
        if earned:
            _close_doubts(earned)
            order.lease_ended_at = order.lease_ended_at or timezone.now()
            notify(order, Milestone.LEASE_ENDED, key="ended")
        order.closed_as = State.CANCELLED
        facts_and_cases.update(order)


def may_confirm_refund_not_made(about: Matter) -> None:
    case_for(about, Reason.REFUND_UNKNOWN, Reason.REFUND_TO_SEND)


def confirm_refund_not_made(decision: Decision) -> None:
    reread(decision)
    with _resolving_money(decision, may_confirm_refund_not_made, Resolution.NOT_MADE):
        by_hand = decision.case.reason == Reason.REFUND_TO_SEND
        unsettled = RefundIntent.Status.WAITING if by_hand else RefundIntent.Status.UNKNOWN
        RefundIntent.objects.filter(pk=decision.case.subject, status=unsettled).update(
            status=RefundIntent.Status.NOT_MADE,
            problem=Problem.REFUND_NOT_SENT() if by_hand else Problem.REFUND_RULED_OUT(),
            failed_at=timezone.now(),
        )
