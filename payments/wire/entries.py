"""Recording the bank statement. Each entry commits with its effect, which is the recorder's as for a card."""

from dataclasses import replace

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _

from core.locks import lock_subject
from orders import timeline
from orders.cases import close_all, open_case
from orders.errors import Refusal
from orders.lifecycle import resume
from orders.mail import Milestone, notify
from orders.models import Order, PaymentMethod, Shop
from orders.reasons import Reason, Resolution
from orders.resolution import Decision, Matter, require
from orders.states import State
from orders.timeline import Cause
from orders.timeline_kinds import Entry, Why
from payments import schedule
from payments.balance import PaymentBalance
from payments.collecting import attempts
from payments.collecting.starting import new_attempt
from payments.matters import balance_of, balances_of
from payments.models import Attempt, Payment, RefundIntent, WireEntry
from payments.providers.reports import AttemptReport, Metadata, Receipt
from payments.recording import refresh
from payments.recording.recorder import Origin, locked_money, record_under_lock
from payments.recording.sync import sync_payment
from payments.signals import payment_undone
from payments.stripe.account import current_shop
from payments.stripe.cash_balance import CUSTOMER_BALANCE
from payments.wire.provider import WIRE, AwaitedWire, refunds_among
from payments.wire.statement_line import StatementLine
from seller.settings import shop_settings

Kind = WireEntry.Kind


class ReferenceTaken(Refusal):
    code = "reference_taken"


def may_record_wire(about: Matter) -> None:
    """Where a page offers it. `record_wire` itself takes any order, since the money has come in any case."""
    order, case = about.order, about.case
    require(case.reason == Reason.AMOUNT_MISMATCH if case else not about.payment_id)
    require(order and (order.wire_details or (shop_settings().wire_details and not order.paid_at)))


def record_wire(order: Order, line: StatementLine, staff: User, note: str = "") -> Payment:
    """The same line again gives the same payment. The reference of another line raises `ReferenceTaken`."""
    shop, cause = current_shop(), Cause.staff(staff, Why.STAFF_NOTE, note=note)
    with locked_money(order, "", cause) as locked:
        order = locked or order
        if known := _standing(Kind.RECEIVED, line):
            if (known.order_id, known.amount) != (order.pk, line.amount):
                raise _taken(known)
            return Payment.objects.get(payment_id=known.payment_id)
        payment_id = _new_payment_id(line.reference)
        _write(Kind.RECEIVED, order, payment_id, line, staff)
        timeline.record(order, cause, Entry.WIRE_RECORDED, payment_id, amount=line.amount)
        report = replace(_awaited(order, shop, cause), receipt=Receipt(WIRE, payment_id, line.amount))
        fetched = refresh.fetch(Payment(provider=WIRE, payment_id=payment_id))
        record_under_lock(report, shop, order, Origin(Payment.Source.STAFF, cause), fetched)
        return Payment.objects.get(payment_id=payment_id)


def _standing(kind: WireEntry.Kind, line: StatementLine) -> WireEntry | None:
    """The answer holds until the transaction ends, even if somebody records the line on another order."""
    lock_subject(f"wire:{line.reference}")
    return WireEntry.objects.standing().filter(kind=kind, reference=line.reference).first()


def _taken(known: WireEntry) -> ReferenceTaken:
    text = _("This reference is already recorded, as %(amount)s for order %(order)s.")
    return ReferenceTaken(text % {"amount": known.amount, "order": known.order})


def _new_payment_id(reference: str) -> str:
    """A reference that was recorded by mistake is free again, but the payment that it made keeps its id."""
    mistakes = WireEntry.objects.filter(kind=Kind.RECEIVED, reference=reference).count()
    return f"wire-{mistakes + 1}:{reference}" if mistakes else f"wire:{reference}"


def _write(
    kind: WireEntry.Kind, order: Order, payment_id: str, line: StatementLine, staff: User, **links: object
) -> None:
    WireEntry.objects.create(
        kind=kind,
        order=order,
        payment_id=payment_id,
        reference=line.reference,
        amount_minor=line.amount.minor,
        currency=line.amount.currency,
        booked_on=line.booked_on,
        recorded_by=staff,
        **links,
    )


def _awaited(order: Order, shop: Shop, cause: Cause) -> AttemptReport:
    """An order that was to be paid in another way awaits no wire, so staff must accept one expressly."""
    if order.payment_method != PaymentMethod.WIRE:
        return AttemptReport(
            "", Attempt.Status.PAID, Metadata(str(shop.uuid), order.number, "", order.domain_name)
        )
    attempt = order.attempts.live().first() or new_attempt(
        order, shop, AwaitedWire(), schedule.next_to_pay(order), cause
    )
    return AttemptReport(attempt.pk, Attempt.Status.PAID, Metadata.on(attempt.params))


def _read_again(order: Order, payment_id: str, cause: Cause) -> None:
    payment = Payment.objects.get(payment_id=payment_id)
    if payment.provider == WIRE:
        refresh.apply(payment, refresh.fetch(payment), order, cause)
        return
    for refund in refunds_among(list(WireEntry.objects.filter(payment_id=payment_id))):
        refresh.store_refund(payment, refund, order, cause)


def _ask_provider(decision: Decision, payment_id: str) -> None:
    """Before the lock. Stripe may have refunded it after all."""
    sync_payment(payment_id, Origin(Payment.Source.STAFF, decision.cause))


def _on_statement(about: Matter) -> list[PaymentBalance]:
    """A case or a payment's page is about its own payment, and an order's page about each of them."""
    concerned = [balance_of(about)] if about.payment_id else [] if about.case else balances_of(about)
    return [each for each in concerned if each.payment.provider == WIRE or _is_left_to_staff(each)]


def _is_left_to_staff(balance: PaymentBalance) -> bool:
    """A transfer that Stripe failed to refund, such as one by SWIFT, and is not trying to refund now."""
    has_failed = any(each.failed_at for each in balance.refunds) or any(
        each.failed_at for each in balance.intents
    )
    return balance.payment.method == CUSTOMER_BALANCE and has_failed and not balance.on_its_way_back


def refundable_by_hand(about: Matter) -> list[PaymentBalance]:
    require(held := [balance for balance in _on_statement(about) if balance.held.minor])
    return held


def record_refund(decision: Decision, payment: Payment, line: StatementLine) -> None:
    """Money that staff have sent back, on a request in the shop or without one."""
    _ask_provider(decision, payment.payment_id)
    with locked_money(decision.order, payment.payment_id, decision.cause) as locked:
        order = locked or decision.order
        decision.check(lambda about: require(payment in [each.payment for each in refundable_by_hand(about)]))
        if known := _standing(Kind.REFUNDED, line):
            raise _taken(known)
        balance = PaymentBalance.of(Payment.objects.get(pk=payment.pk))
        intent = _intent_for(balance, line)
        _write(Kind.REFUNDED, order, payment.payment_id, line, decision.staff, intent=intent)
        _read_again(order, payment.payment_id, decision.cause)


def _intent_for(balance: PaymentBalance, line: StatementLine) -> RefundIntent | None:
    held, amount = balance.held, line.amount
    require(
        amount.currency == held.currency and amount.minor <= held.minor,
        _("At most %s of this payment can still be refunded.") % held,
    )
    intent = next((each for each in balance.intents if each.is_unsettled), None)
    if intent and intent.amount != amount:
        text = _("A refund of %s is waiting. Record that amount, or first say that it was not made.")
        raise Refusal(text % intent.amount)
    return intent


def reversible_entries(about: Matter) -> list[WireEntry]:
    """A wire can be reversed only once nothing of it has gone back, or is about to."""
    wires = {balance.payment.payment_id: balance for balance in _on_statement(about)}
    require(wires)
    entries = [
        entry
        for entry in WireEntry.objects.standing().filter(payment_id__in=wires)
        if entry.kind == Kind.REFUNDED
        or not (wires[entry.payment_id].refunded or wires[entry.payment_id].on_its_way_back)
    ]
    require(entries)
    return entries


def reverse(decision: Decision, entry: WireEntry) -> None:
    """The wire never came, or the refund never left or has come back."""
    _ask_provider(decision, entry.payment_id)
    with locked_money(decision.order, entry.payment_id, decision.cause) as locked:
        order = locked or decision.order
        decision.check(lambda about: require(entry in reversible_entries(about)))
        line = StatementLine(entry.amount, entry.reference, timezone.localdate())
        _write(Kind.REVERSAL, order, entry.payment_id, line, decision.staff, reverses=entry)
        timeline.record(
            order, decision.cause, Entry.WIRE_ENTRY_REVERSED, entry.payment_id, amount=entry.amount
        )
        _read_again(order, entry.payment_id, decision.cause)
        if entry.kind == Kind.RECEIVED:
            _write_off(order, Payment.objects.get(payment_id=entry.payment_id))


def _write_off(order: Order, payment: Payment) -> None:
    Payment.objects.filter(pk=payment.pk).update(accepted=False, kept=True)
    close_all(order.cases.filter(payment_id=payment.payment_id), Resolution.WIRE_REVERSED)
    payment_undone.send(Payment, payment=payment)
    if payment.accepted:
        close_all(order.cases.filter(reason=Reason.RELEASE_APPROVAL), Resolution.WIRE_REVERSED)
        if order.fulfilled_at:
            open_case(Reason.NAME_UNPAID, order.number, evidence={"payment": payment.payment_id}, order=order)
        elif order.cleared_at and not schedule.purchases_of(order):
            order.closed_as = order.closed_as or State.CANCELLED
    # The mistake was not the buyer's, and staff may be about to record the line rightly.
    order.reserved_until = max(order.reserved_until, timezone.now() + attempts.GRACE)
    notify(order, Milestone.UPDATE, key=f"reversed:{payment.payment_id}")
    resume(order)
