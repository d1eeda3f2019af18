"""Each document has a mail of its own, so that no news of a payment waits for it."""

from accounting.invoices.models import Invoice
from accounting.invoices.pdf import pdf_of
from accounting.invoices.wording import why
from fulfillment.buyer_status.progress import progress_of, with_progress
from orders.mail import message_id, send, writing_in
from orders.models import Mail, Order
from seller.settings import shop_settings


def cause_of(invoice: Invoice, to_seller: bool) -> str:
    return f"{invoice.order.number}:{invoice.number}{':copy' if to_seller else ''}"


def mail_invoice(invoice_id: int, to_seller: bool, order_id: int) -> None:
    """The seller's copy is the one that outlasts a restore."""
    invoice, order = Invoice.objects.get(pk=invoice_id), with_progress(Order.objects.all()).get(pk=order_id)
    files = [(invoice.file_name, pdf_of(invoice), "application/pdf")]
    context, cause = {"invoice": invoice, "order": order}, cause_of(invoice, to_seller)
    if to_seller:
        send("mail/staff/invoice.txt", context, [shop_settings().email], cause, files=files)
    elif order.buyer_email and not Mail.objects.filter(message_id=message_id(cause)).exists():
        with writing_in(order.language):
            said = context | {"why": why(invoice), "progress": progress_of(order)}
        to = order.buyer_email
        subject = send("mail/invoice.txt", said, [to], cause, language=order.language, files=files)
        sent = Mail(
            order=order, message_id=message_id(cause), milestone="invoice", recipient=to, subject=subject
        )
        Mail.objects.bulk_create([sent], ignore_conflicts=True)
