"""The one place where Stripe's word changes an order: find the owner, lock, decide, write.

The webhook worker, the sweep, the buyer's return and the staff button all end in `settle`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.conf import settings
from django.utils import timezone

from orders import sql, timeline
from orders.cases import open_case
from orders.catalog.models import StatusReason
from orders.catalog.status import withhold
from orders.lifecycle import changing
from orders.locks import lock_subject
from orders.mail import Milestone, notify
from orders.models import Order, Shop
from orders.outbox.jobs import enqueue
from orders.outbox.lease import fenced
from orders.reasons import Reason
from orders.timeline import Cause
from payments import attempts, readings, standing
from payments.books import Books
from payments.models import Attempt, Event, Payment
from payments.modes import current_shop
from payments.records import Mark, Reading, Session
from payments.verdict import Seal, objection_to


@dataclass(frozen=True)
class Tip:
    """How we came to look at this payment."""

    source: Payment.Source
    cause: Cause
    event_id: str = ""


def settle(session: Session, tip: Tip, reading: Reading | None = None) -> bool:
    """Record what the session shows, and say whether it is ours. Repeating it changes nothing more."""
    shop = current_shop()
    order = _owner(session, shop)
    if order is None and not (session.mark.shop == str(shop.mark) and session.is_paid):
        mark_processed(tip, Event.Outcome.NOT_OURS)
        return False
    with locked_money(order, session.payment_id, tip.cause) as order:
        attempt = _attempt(order, session, tip) if order else None
        if session.is_paid:
            payment = sql.first(Payment, "payment_id = %s", session.payment_id)
            payment = payment or _record(session, shop, order, attempt, tip)
            if payment.order_id != (order and order.pk):
                _claimed_twice(session, payment, order)
            elif reading:
                readings.apply(payment, reading, order, tip.cause)
        mark_processed(tip, Event.Outcome.APPLIED)
    return True


@contextmanager
def locked_money(order: Order | None, payment_id: str, cause: Cause) -> Iterator[Order | None]:
    """Change a payment under its order's lock, or its own if it has none. Its cases follow at the end."""
    if order:
        with changing(order, cause) as locked:
            yield locked
            standing.update(locked)
    else:
        with fenced():
            lock_subject(payment_id)
            yield None
            for orphan in Payment.objects.filter(payment_id=payment_id, order=None):
                standing.review(Books.of(orphan), None)


def is_ours(session: Session) -> bool:
    is_marked = session.mark.shop == str(current_shop().mark)
    return is_marked or Attempt.objects.filter(session_id=session.id).exists()


def mark_processed(tip: Tip, outcome: Event.Outcome) -> None:
    if tip.event_id:
        processed = "UPDATE payments_event SET outcome = %s, processed_at = %s WHERE id = %s"
        sql.run(processed, outcome, timezone.now(), tip.event_id)


def accept(order: Order, payment: Payment, cause: Cause) -> None:
    """Make the payment the order's purchase. Call under the order's lock."""
    timeline.record(order, cause, f"Payment of {payment.amount} accepted", payment.payment_id)
    notify(order, Milestone.PAYMENT_CONFIRMED, key=payment.payment_id)
    notify(order, Milestone.SALE, key=payment.payment_id)
    if settings.ANALYTICS_ENABLED:
        enqueue("reconciliation.export_purchase", key=payment.payment_id, payment_pk=payment.pk)


def _owner(session: Session, shop: Shop) -> Order | None:
    """The session id decides. Our mark counts only when no attempt has that id."""
    by_session = "id = (SELECT order_id FROM payments_attempt WHERE session_id = %s)"
    order = sql.first(Order, by_session, session.id)
    if order is None and session.mark.shop == str(shop.mark):
        by_attempt = Order.objects.filter(attempts=session.mark.attempt)
        return by_attempt.first() or Order.objects.filter(number=session.mark.order).first()
    return order


def _attempt(order: Order, session: Session, tip: Tip) -> Attempt | None:
    """Update and give the attempt that made this session. An event can outrun our saving of its id."""
    made_it = "order_id = %s AND (session_id = %s OR session_id IS NULL AND id = %s) ORDER BY session_id"
    attempt = sql.first(Attempt, made_it, order.pk, session.id, session.mark.attempt)
    if attempt is None or not session.id:
        return None
    attempts.follow(order, attempt, session, tip.cause)
    return attempt


def _record(session: Session, shop: Shop, order: Order | None, attempt: Attempt | None, tip: Tip) -> Payment:
    objection = objection_to(session, _seal(order, attempt)) if order else Reason.UNKNOWN_ORDER
    payment = Payment(
        payment_id=session.payment_id,
        account=shop.stripe_account,
        order=order,
        attempt=attempt,
        session_id=session.id,
        domain_name=session.mark.domain,
        amount_minor=session.amount.minor,
        currency=session.currency,
        source=tip.source,
        objection=objection or "",
        accepted=objection is None,
    )
    sql.insert(payment)
    if order is None:
        # Somebody has paid for this name, and it may already be theirs.
        withhold(session.mark.domain, StatusReason.UNKNOWN_PAYMENT, f"payment {payment.payment_id}")
    elif objection is None:
        accept(order, payment, tip.cause)
    else:
        what = f"Payment of {payment.amount} recorded, not accepted: {objection.label}"
        timeline.record(
            order, tip.cause, what, payment.payment_id, session=session.id, mark=vars(session.mark)
        )
        milestone = Milestone.EXTRA_PAYMENT if objection == Reason.SECOND_PAYMENT else Milestone.UNDER_REVIEW
        notify(order, milestone, key=payment.payment_id, amount=str(payment.amount))
    return payment


def _seal(order: Order, attempt: Attempt | None) -> Seal:
    return Seal(
        amount=order.amount,
        mark=Mark.on(attempt.params) if attempt else None,
        already_paid=order.paid_at is not None,
        still_open=not order.closed_as,
        name_on_sale=not attempts.is_off_sale(order),
    )


def _claimed_twice(session: Session, payment: Payment, order: Order | None) -> None:
    """Stripe never gives two sessions one PaymentIntent, so this announcement cannot be true."""
    if order:
        evidence = {"payment": payment.payment_id, "problem": "This payment is recorded for another order."}
        open_case(
            Reason.UNEXPECTED_STATUS, session.id, evidence=evidence, order=order, blocking=not order.paid_at
        )
