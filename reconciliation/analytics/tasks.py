from orders.outbox.worker import handler
from payments.models import Payment
from reconciliation.analytics import sending
from reconciliation.analytics.messages import announce

handler(sending.SEND_EXPORT)(sending.send)


@handler("reconciliation.export_purchase")
def export_purchase(payment_pk: int) -> None:
    announce(Payment.objects.get(pk=payment_pk))


@handler("reconciliation.export_refund")
def export_refund(refund_id: str) -> None:
    announce(Payment.objects.get(refunds=refund_id))
