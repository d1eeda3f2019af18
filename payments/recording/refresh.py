"""Fetching a payment from its provider and storing that. An earlier fetch never overwrites a later one."""

from datetime import timedelta

from django.db import connection
from django.utils import timezone

from orders import timeline
from orders.lifecycle import resume
from orders.mail import Milestone, notify
from orders.models import Order
from orders.reasons import Reason
from orders.timeline import Cause
from orders.timeline_kinds import Entry
from payments.balance import PaymentBalance
from payments.jobs import WatchRefund
from payments.models import Dispute, Payment, Refund, RefundIntent
from payments.providers.directory import provider_of
from payments.providers.reports import DisputeReport, FetchedPayment, PaymentReport, RefundReport
from payments.signals import refund_changed
from payments.stripe.objects import UNKNOWN_TO_STRIPE

FIRST_REFUND_POLL = timedelta(minutes=10)


def fetch(payment: Payment) -> FetchedPayment:
    # The database's clock puts fetches from different hosts in one order.
    with connection.cursor() as cursor:
        cursor.execute("SELECT clock_timestamp()")
        (began_at,) = cursor.fetchone()
    return provider_of(payment).read(payment, began_at)


def apply(payment: Payment, fetched: FetchedPayment, order: Order | None, cause: Cause) -> None:
    """Call under the order's lock, with a payment that was loaded under it."""
    if payment.fetch_began_at and fetched.began_at < payment.fetch_began_at:
        return
    was_borne_out = PaymentBalance(payment).is_borne_out
    payment.fetch_began_at, payment.read_at = fetched.began_at, timezone.now()
    if payment.kept and fetched.intent and fetched.intent.received.minor > payment.received_minor:
        # Staff decided about less money than has now come.
        payment.kept, payment.objection = False, payment.objection or Reason.LATE_PAYMENT
    payment.fraud_warnings = sorted({*payment.fraud_warnings, *fetched.fraud_warnings})
    if fetched.intent:
        _copy_intent(payment, fetched.intent)
    else:
        payment.stripe_status, payment.received_minor = UNKNOWN_TO_STRIPE, 0
    payment.has_unlisted_reversal, payment.reversible_until = False, fetched.reversible_until
    payment.save()
    if order and PaymentBalance(payment).is_borne_out != was_borne_out:
        notify(order, Milestone.UPDATE)
    for refund in fetched.refunds:
        store_refund(payment, refund, order, cause)
    for dispute in fetched.disputes:
        _store_dispute(payment, dispute, order, cause)
    if fetched.intent and _hides_a_reversal(payment, fetched.intent):
        payment.has_unlisted_reversal = True
        payment.save(update_fields=["has_unlisted_reversal"])


def _hides_a_reversal(payment: Payment, intent: PaymentReport) -> bool:
    if intent.disputed and not payment.disputes.exists():
        return True
    return intent.refunded_minor > 0 and intent.refunded_minor > sum(
        refund.amount_minor for refund in payment.refunds.all()
    )


def _copy_intent(payment: Payment, intent: PaymentReport) -> None:
    payment.stripe_status, payment.metadata_order = intent.status, intent.metadata.order
    payment.received_minor, payment.received_currency = intent.received.minor, intent.received.currency
    payment.charge_id, payment.charged_at = intent.charge_id, intent.charged_at
    payment.method, payment.three_d_secure = intent.method, intent.three_d_secure
    if intent.review_id:
        payment.review_id, payment.review_status = intent.review_id, intent.review_status
    if intent.fee:
        payment.fee_minor, payment.fee_currency = intent.fee.minor, intent.fee.currency


def store_refund(payment: Payment, record: RefundReport, order: Order | None, cause: Cause) -> None:
    known = Refund.objects.filter(pk=record.id).first()
    if known and known.status == record.status:
        return
    intent = next((own for own in payment.refund_intents.all() if str(own.id) == record.intent_id), None)
    if intent:
        intent.status = RefundIntent.Status.MADE
        intent.save(update_fields=["status"])
    refund = Refund(
        id=record.id,
        payment=payment,
        intent=intent,
        amount_minor=record.amount.minor,
        currency=record.amount.currency,
        status=record.status,
        to_cash_balance=record.to_cash_balance,
        created_at=record.created or timezone.now(),
    )
    now = payment.read_at or timezone.now()  # One moment for the whole refresh.
    refund.requested_at = known.requested_at if known else intent.requested_at if intent else now
    refund.failed_at = now if refund.has_failed else None
    refund.save()
    if refund.has_failed:
        # It may be the excess that came back.
        Payment.objects.filter(pk=payment.pk).update(excess_kept=False)
    change = f"{refund.id}:{refund.status}"
    if refund.is_pending:
        WatchRefund(refund.id, payment.order_id).enqueue(change, due_at=timezone.now() + FIRST_REFUND_POLL)
    refund_changed.send(Refund, refund=refund)
    if order is None:
        return
    timeline.record(order, cause, Entry.REFUND_CHANGED, refund.id, amount=refund.amount, status=refund.status)
    if refund.needs_bank_details:
        notify(order, Milestone.UPDATE)
    elif not (refund.is_pending or refund.to_cash_balance):
        milestone = Milestone.REFUND_FAILED if refund.has_failed else Milestone.REFUNDED
        # One that has bounced can succeed a second time.
        notify(order, milestone, key=f"{refund.id}:{now}" if known else refund.id, amount=refund.amount)
    resume(order, key=change)


def _store_dispute(payment: Payment, record: DisputeReport, order: Order | None, cause: Cause) -> None:
    known = Dispute.objects.filter(pk=record.id).first()
    dispute = Dispute(
        id=record.id,
        payment=payment,
        amount_minor=record.amount.minor,
        currency=record.amount.currency,
        status=record.status,
        reason=record.reason,
        due_by=record.due_by,
        funds_withdrawn=record.funds_withdrawn,
        fee_minor=record.fee.minor if record.fee else None,
        fee_currency=record.fee.currency if record.fee else "",
        created_at=record.created or timezone.now(),
    )
    dispute.save()
    # The amount grows when a bank takes back a second part of a transfer.
    is_news = known is None or (_news_of(known), known.amount) != (_news_of(dispute), dispute.amount)
    if order and (is_news or (known and known.status != dispute.status)):
        timeline.record(
            order, cause, Entry.DISPUTE_CHANGED, record.id, amount=record.amount, dispute_status=record.status
        )
        if is_news:
            notify(order, _news_of(dispute), amount=dispute.amount)


def _news_of(dispute: Dispute) -> Milestone:
    if dispute.is_open:
        return Milestone.DISPUTED
    return Milestone.CHARGED_BACK if dispute.is_charged_back else Milestone.DISPUTE_ENDED
