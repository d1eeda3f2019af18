"""Deciding what the destinations must hear about a payment. Running it again adds nothing."""

from datetime import datetime

from django.conf import settings
from django.utils import timezone

from accounting.analytics import destinations, sending
from accounting.jobs import ExportPurchase, ExportRefund
from accounting.models import Export
from core.locks import lock_subject
from core.money import Money
from core.outbox.lease import fenced
from payments.models import Payment, Refund
from payments.wire.provider import REVERSED

Kind = Export.Kind


def queue_purchase(payment: Payment, **_signal: object) -> None:
    if settings.ANALYTICS_ENABLED:
        ExportPurchase(payment.pk).enqueue(payment.payment_id)


def queue_reversal(payment: Payment, **_signal: object) -> None:
    if settings.ANALYTICS_ENABLED and payment.stripe_status == REVERSED:
        ExportPurchase(payment.pk).enqueue(f"{payment.payment_id}:{REVERSED}")


def queue_refund(refund: Refund, **_signal: object) -> None:
    if settings.ANALYTICS_ENABLED:
        ExportRefund(refund.id).enqueue(f"{refund.id}:{refund.status}")


def export_purchase(payment_pk: int) -> None:
    announce(Payment.objects.get(pk=payment_pk))


def export_refund(refund_id: str) -> None:
    announce(Payment.objects.get(refunds=refund_id))


def announce(payment: Payment) -> None:
    """Queue the purchase and each of its refunds that a destination has not been promised yet."""
    names = destinations.configured()
    if not names:
        return
    with fenced():
        # Or a job that saw a refund succeed could be overtaken by the one that sees it fail.
        lock_subject(f"export:{payment.payment_id}")
        payment.refresh_from_db()
        refunds = list(payment.refunds.order_by("created_at"))
        paid_at = payment.charged_at or payment.recorded_at
        for name in names:
            if payment.stripe_status == REVERSED and _is_queued(name, Kind.PURCHASE, payment.payment_id):
                # A wire that never came. Receivers know no other way to take a purchase back.
                _queue(name, payment, Kind.REFUND, payment.payment_id, payment.amount, timezone.now())
            elif not payment.accepted:
                continue
            _queue(name, payment, Kind.PURCHASE, payment.payment_id, payment.amount, paid_at)
            for refund in refunds:
                if refund.status == "succeeded":
                    _queue(name, payment, Kind.REFUND, refund.id, refund.amount, refund.created_at)
                elif refund.has_failed and _is_queued(name, Kind.REFUND, refund.id):
                    # A message cannot be taken back, so another one cancels it out.
                    _queue(name, payment, Kind.REFUND_FAILED, refund.id, refund.amount, timezone.now())


def _message_id(kind: Kind, reference: str) -> str:
    return f"{kind}_{reference}"


def _is_queued(destination: str, kind: Kind, reference: str) -> bool:
    return Export.objects.filter(message_id=_message_id(kind, reference), destination=destination).exists()


def _queue(
    destination: str, payment: Payment, kind: Kind, reference: str, amount: Money, at: datetime
) -> None:
    if not _is_queued(destination, kind, reference):
        export = Export.objects.create(
            message_id=_message_id(kind, reference),
            destination=destination,
            kind=kind,
            payment=payment,
            amount_minor=amount.minor,
            currency=amount.currency,
            occurred_at=at,
        )
        sending.schedule(export, key=str(export))
