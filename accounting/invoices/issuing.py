"""Issuing whatever documents an order's money calls for. It follows from the facts, so it can repeat."""

from datetime import datetime
from uuid import uuid4

from accounting.invoices import numbering
from accounting.invoices.models import Invoice
from accounting.invoices.rates import Rate, days_of, rate_for
from accounting.invoices.sums import Sums, balance
from accounting.jobs import IssueInvoices, MailInvoice
from core.money import Money
from core.outbox.lease import fenced
from orders.models import Order
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments.balance import PaymentBalance
from payments.models import Payment, Refund
from payments.recording.recorder import Origin
from payments.recording.sync import sync_payment

Kind, Occasion = Invoice.Kind, Invoice.Occasion
_IS_INVOICED = "SELECT 1 FROM orders_billing WHERE order_id = %s AND is_invoiced"
# What each later document of a payment takes over from the first.
_INHERITED = ("paid_on", "currency", "home_currency", "exchange_rate", "rate_day", "rate_source")
# A delayed payment's charge is dated from its start, days before the money comes.
DELAYED = ("acss_debit", "au_becs_debit", "bacs_debit", "nz_bank_account", "sepa_debit", "us_bank_account")
_READING = Origin(Payment.Source.SWEEP, Cause.shop(Why.SCHEDULED_CHECK))


def queue_for_payment(payment: Payment, **_signal: object) -> None:
    if payment.order_id:
        job = IssueInvoices(payment.pk, payment.order_id)
        job.enqueue_if(f"{payment.payment_id}:{uuid4()}", _IS_INVOICED, payment.order_id)


def queue_for_refund(refund: Refund, **_signal: object) -> None:
    queue_for_payment(refund.payment)


def issue_invoices(payment_pk: int, order_id: int) -> None:
    payments = Payment.objects.select_related("order__sealed_billing")
    payment, order = payments.get(pk=payment_pk), Order.objects.get(pk=order_id)
    if not _day_is_known(payment):
        sync_payment(payment.payment_id, _READING)
        payment.refresh_from_db()
    money = PaymentBalance.of(payment)
    # A purchase that staff have closed and kept since is still a sale.
    is_sale = payment.accepted or (not payment.objection and money.held.minor > 0)
    first = _first_invoice(order, money) if is_sale and not payment.invoices.exists() else None
    with fenced():
        numbering.take_turn()
        if first and not payment.invoices.exists():
            _issue(first, addressee_of(order))
        if payment.invoices.exists():
            _follow(PaymentBalance.of(payments.get(pk=payment_pk)))


def _day_is_known(payment: Payment) -> bool:
    """An event does not say when the money came, only that it was between the attempt's start and now."""
    if payment.read_at or payment.attempt is None:
        return payment.read_at is not None
    return days_of(payment.attempt.created_at) == days_of(payment.recorded_at)


def addressee_of(order: Order) -> dict[str, str]:
    """As it was sealed, or last corrected."""
    if latest := order.invoices.last():
        return {"name": latest.buyer_name, "address": latest.buyer_address}
    billing = order.sealed_billing
    return {"name": billing.name or order.buyer_email, "address": billing.address}


def _first_invoice(order: Order, money: PaymentBalance) -> Invoice:
    """For what was paid, but never for an excess. This may call out for a rate, so hold no lock."""
    payment = money.payment
    shares = order.instalments.filter(number__in=payment.covers)
    price = balance((1, Sums(share.amount_minor, share.tax_minor)) for share in shares)
    sums, paid_at = price.part(payment.amount_minor - money.overpaid), _paid_at(payment)
    invoice = Invoice(
        kind=Kind.INVOICE,
        occasion=Occasion.PAYMENT,
        order=order,
        payment=payment,
        paid_on=days_of(paid_at).in_shop,
        net_minor=sums.total - sums.tax,
        tax_minor=sums.tax,
        total_minor=sums.total,
        currency=payment.currency,
    )
    if sums.tax and (rate := rate_for(payment.currency, order.sealed_billing.seller_country, paid_at)):
        _convert(invoice, rate)
    return invoice


def _paid_at(payment: Payment) -> datetime:
    return payment.charged_at if payment.charged_at and payment.method not in DELAYED else payment.recorded_at


def _convert(invoice: Invoice, rate: Rate) -> None:
    invoice.home_tax_minor = rate.convert(Money(invoice.tax_minor, invoice.currency))
    invoice.home_currency, invoice.exchange_rate = rate.home_currency, rate.value
    invoice.rate_day, invoice.rate_source = rate.day, rate.source


def _follow(money: PaymentBalance) -> None:
    payment = money.payment
    if payment.accepted or payment.kept:
        _take_back_credit_notes(money)
    _credit_refunds(money)
    if not payment.accepted and not money.held.minor and (left := standing(payment)).total:
        amend(invoice_of(payment), Occasion.PAYMENT_UNDONE, left)


def _take_back_credit_notes(money: PaymentBalance) -> None:
    documents = list(money.payment.invoices.select_related("refund"))
    corrected = {document.corrects_id for document in documents}
    for note in (each for each in documents if each.kind == Kind.CREDIT_NOTE and each.pk not in corrected):
        if note.refund and note.refund.has_failed:
            amend(note, Occasion.REFUND_FAILED, sums_of(note), note.refund)
        elif note.occasion == Occasion.PAYMENT_UNDONE and money.payment.accepted:
            amend(note, Occasion.ACCEPTED_AGAIN, sums_of(note))


def _credit_refunds(money: PaymentBalance) -> None:
    """Refunds return any excess first. That was never invoiced, so it needs no credit note."""
    payment = money.payment
    credited = set(payment.invoices.values_list("refund", flat=True))
    # These count first: a later refund can succeed sooner, and a credited one can bounce and wait again.
    refunded = sum(each.amount_minor for each in money.refunds if each.pk in credited and not each.has_failed)
    made = [each for each in money.refunds if each.status == "succeeded" and each.pk not in credited]
    for refund in sorted(made, key=lambda each: (each.requested_at, each.created_at, each.pk)):
        refunded += refund.amount_minor
        left = standing(payment)
        due = min(refund.amount_minor, left.total, left.total - (payment.amount_minor - refunded))
        if due > 0:
            amend(invoice_of(payment), Occasion.REFUND, left.part(due), refund)


def sums_of(document: Invoice) -> Sums:
    return Sums(document.total_minor, document.tax_minor, document.home_tax_minor or 0)


def standing(payment: Payment) -> Sums:
    """What is invoiced and not credited."""
    return balance((document.sign, sums_of(document)) for document in payment.invoices.all())


def invoice_of(payment: Payment) -> Invoice:
    """The one that a credit note now refers to."""
    return payment.invoices.filter(kind=Kind.INVOICE, refund=None).latest("id")


def amend(
    earlier: Invoice,
    occasion: Invoice.Occasion,
    sums: Sums,
    refund: Refund | None = None,
    addressee: dict[str, str] | None = None,
) -> Invoice:
    """A credit note for an invoice, or an invoice for a credit note. Call after `take_turn`."""
    document = Invoice(
        kind=Kind.CREDIT_NOTE if earlier.kind == Kind.INVOICE else Kind.INVOICE,
        occasion=occasion,
        order=earlier.order,
        payment=earlier.payment,
        refund=refund,
        corrects=earlier,
        net_minor=sums.total - sums.tax,
        tax_minor=sums.tax,
        total_minor=sums.total,
        home_tax_minor=sums.home_tax if earlier.home_currency else None,
        **{name: getattr(earlier, name) for name in _INHERITED},
    )
    return _issue(document, addressee or addressee_of(earlier.order))


def _issue(document: Invoice, addressee: dict[str, str]) -> Invoice:
    document.buyer_name, document.buyer_address = addressee["name"], addressee["address"]
    numbering.give_number(document)
    document.save()
    for to_seller in (False, True):
        MailInvoice(document.pk, to_seller, document.order_id).enqueue(f"{document}:{to_seller}")
    return document
