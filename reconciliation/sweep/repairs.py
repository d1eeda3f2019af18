"""Acting on a difference. A list is only a hint: the payment is read afresh and settled in the usual way."""

from django.db.models import F

from core.outbox import lease
from orders.cases import open_case
from orders.messages import Message
from orders.models import ReviewCase
from orders.reasons import Reason
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments.balance import PaymentBalance
from payments.models import Payment
from payments.recording.recorder import Origin
from payments.recording.sync import sync_payment
from reconciliation.models import Finding, Run

Result = Finding.Result


def origin_of(run: Run) -> Origin:
    return Origin(Payment.Source.SWEEP, Cause.shop(Why.RECONCILIATION, run=run.pk))


def repair(run: Run, payment_id: str, difference: Message) -> bool:
    """Settle the payment and note what came of it. Says whether it is now on record."""
    lease.renew()
    before = _on_record(payment_id)
    sync_payment(payment_id, origin_of(run))
    after = _on_record(payment_id)
    # If nothing changed, the list was merely older than our record.
    if after != before:
        doubts = ReviewCase.objects.open().filter(payment_id=payment_id)
        in_review = doubts.exclude(reason=Reason.RELEASE_APPROVAL).exists()
        note(run, payment_id, Result.FLAGGED if in_review else Result.REPAIRED, difference)
    return after is not None


def flag(run: Run, subject: str, difference: Message, **evidence: object) -> None:
    """Hand staff a difference that the recorder has no answer to. Our record stays as it is."""
    with lease.fenced():
        if open_case(Reason.AUDIT, subject, evidence={"problem": difference, **evidence}):
            note(run, subject, Result.FLAGGED, difference)


def note(run: Run, subject: str, result: Finding.Result, what: Message) -> None:
    with lease.fenced():
        _, is_new = run.findings.get_or_create(subject=subject, defaults={"result": result, "what": what})
        if is_new and result != Result.NOT_YET:
            Run.objects.filter(pk=run.pk).update(**{result.value: F(result.value) + 1})


def _on_record(payment_id: str) -> object:
    payment = Payment.objects.filter(payment_id=payment_id).first()
    if payment is None:
        return None
    balance = PaymentBalance.of(payment)
    return (
        (payment.reported_status, payment.received, payment.metadata_order, payment.fee_minor),
        (payment.review_id, payment.review_status, payment.fraud_warnings),
        {(refund.id, refund.status) for refund in balance.refunds},
        {(d.id, d.status, d.amount, d.funds_withdrawn, d.due_by, d.fee_minor) for d in balance.disputes},
    )
