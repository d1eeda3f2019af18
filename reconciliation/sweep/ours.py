"""We have it: does Stripe? Each pair selects records of ours that need a direct look, and takes it."""

from datetime import timedelta
from typing import TypeVar

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Collate

from orders.models import Order
from payments.collecting.unpaid import watch_order
from payments.models import Dispute, Payment, Refund
from payments.stripe.cash_balance import TRANSFER_REVERSED
from payments.stripe.objects import STRIPE
from payments.wire.provider import SENT_BY_HAND
from reconciliation.models import Run
from reconciliation.sweep.differences import Difference
from reconciliation.sweep.repairs import Result, flag, note, repair

Record = TypeVar("Record", Payment, Refund, Dispute)

# Refunds and disputes bear Stripe's time, and a run ours.
CLOCK_SKEW = timedelta(minutes=5)


def unpaid_orders(run: Run) -> QuerySet[Order]:
    return Order.objects.filter(holds_name=True, paid_at=None)


def poll(run: Run, order: Order) -> None:
    """What the order's own job would do, now and whether or not a worker runs."""
    watch_order(order.pk)
    now = Order.objects.get(pk=order.pk)
    if (now.state, now.payment_status) != (order.state, order.payment_status):
        result = Result.FLAGGED if now.cases.blocking().exists() else Result.REPAIRED
        note(
            run,
            order.number,
            result,
            Difference.ORDER_MOVED_ON(was=order.state, now=now.state, payment_status=now.payment_status),
        )


def unlisted_payments(run: Run) -> QuerySet[Payment]:
    at_stripe = Payment.objects.filter(provider=STRIPE)
    return _unsighted(run, at_stripe.filter(recorded_at__lt=run.started_at, kept=False), "payment_id")


def look_for_payment(run: Run, payment: Payment) -> None:
    repair(run, payment.payment_id, Difference.PAYMENT_UNLISTED(amount=payment.amount))


def unlisted_refunds(run: Run) -> QuerySet[Refund]:
    return _unsighted(run, Refund.objects.filter(_listable(run)).exclude(id__startswith=SENT_BY_HAND), "id")


def unlisted_disputes(run: Run) -> QuerySet[Dispute]:
    return _unsighted(run, Dispute.objects.filter(_listable(run)).exclude(reason=TRANSFER_REVERSED), "id")


def _listable(run: Run) -> Q:
    return Q(payment__provider=STRIPE, created_at__lt=run.started_at - CLOCK_SKEW)


def report_reversal(run: Run, record: Refund | Dispute) -> None:
    unlisted = Difference.REFUND_UNLISTED if isinstance(record, Refund) else Difference.DISPUTE_UNLISTED
    flag(run, record.id, unlisted(amount=record.amount), payment=record.payment.payment_id)


def _unsighted(run: Run, records: QuerySet[Record], id_column: str) -> QuerySet[Record]:
    # Another process may have finished the run, and dropped its sightings with it.
    still_running = Exists(Run.objects.unfinished().filter(pk=run.pk))
    sighted = Exists(run.sightings.filter(stripe_id=Collate(OuterRef(id_column), "C")))
    return records.filter(still_running, ~sighted)
