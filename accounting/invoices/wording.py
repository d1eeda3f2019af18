"""All that a document says, in the active language. `layout.py` sets it on the page."""

from dataclasses import dataclass

from babel.numbers import format_decimal
from django.conf import settings
from django.utils.translation import gettext as _

from accounting.invoices.models import Invoice
from core.languages.active import active_language
from core.languages.dates import day_in_words
from core.money import Money
from core.writing_systems import UNPRINTABLE
from orders.billing.wording import label_of, note_on
from orders.pricing.tax_rules import TaxReason
from seller import countries

Occasion = Invoice.Occasion
Pairs = list[tuple[str, str]]


@dataclass(frozen=True)
class Text:
    language: str
    title: str
    number: str
    warning: str
    facts: Pairs
    # Under each heading, a name and the lines below it.
    parties: list[tuple[str, list[str]]]
    columns: list[str]
    item: list[str]
    sums: Pairs
    notes: list[str]


def text_of(invoice: Invoice) -> Text:
    order, billing = invoice.order, invoice.order.sealed_billing
    facts = [
        (_("Date of issue"), day_in_words(invoice.issued_on)),
        (_("Date of payment and supply"), day_in_words(invoice.paid_on)),
        (_("Order"), order.number),
    ]
    seller = _party(
        billing.seller_name, billing.seller_details, billing.seller_country, billing.seller_vat_id
    )
    buyer = _party(invoice.buyer_name, invoice.buyer_address, billing.country, billing.vat_id)
    net, tax, total = (_signed(invoice, amount) for amount in (invoice.net, invoice.tax, invoice.total))
    taxed = [(_("Net"), net), (label_of(billing.taxation, billing.seller_country), tax)]
    notes = [why(invoice), note_on(billing.taxation), _conversion(invoice)]
    if invoice.kind == Invoice.Kind.INVOICE:
        notes.append(_("Paid in full."))
    return Text(
        language=active_language(),
        title=invoice.get_kind_display(),
        number=invoice.number,
        warning="" if settings.LIVE else _("TEST MODE: no real money or name changes hands."),
        facts=facts,
        parties=[(_("Seller"), seller), (_("Buyer"), buyer)],
        columns=[_("Description"), _("Quantity"), _("Net")],
        item=["\n".join(_description(invoice)), "1", net],
        sums=[
            *(taxed if billing.tax_reason != TaxReason.OFF else []),
            (f"{_('Total')} ({invoice.currency})", total),
        ],
        notes=[note for note in notes if note],
    )


def why(invoice: Invoice) -> str:
    """What a document that refers to an earlier one does to it."""
    if not (earlier := invoice.corrects):
        return ""
    if invoice.occasion == Occasion.REFUND:
        text = _("It corrects invoice %(number)s of %(day)s, because this amount was refunded.")
    elif invoice.occasion == Occasion.REFUND_FAILED:
        text = _("It cancels credit note %(number)s of %(day)s, because the refund failed.")
    elif invoice.occasion == Occasion.PAYMENT_UNDONE:
        text = _("It cancels invoice %(number)s of %(day)s, because that payment no longer counts.")
    elif invoice.kind == Invoice.Kind.CREDIT_NOTE:
        text = _("It cancels invoice %(number)s of %(day)s, which a new invoice replaces. No money moves.")
    else:
        text = _("It replaces the invoice that credit note %(number)s of %(day)s cancelled.")
    return text % {"number": earlier.number, "day": day_in_words(earlier.issued_on)}


def _party(name: str, address: str, country: str, vat_id: str) -> list[str]:
    lines = address.splitlines()
    lines = lines if lines[:1] == [name] else [name, *lines]
    country_name = countries.name_of(country, active_language())
    if country and not {country_name, countries.name_of(country)} & set(lines):
        lines.append(country_name)
    return [*lines, _("VAT ID: %s") % vat_id] if vat_id else lines


def _description(invoice: Invoice) -> list[str]:
    order, covers = invoice.order, invoice.payment.covers
    name = order.domain.display_name
    is_plain = name == order.domain_name or UNPRINTABLE.search(name)
    lines = [
        _("Transfer of the domain name %s")
        % (order.domain_name if is_plain else f"{name} ({order.domain_name})")
    ]
    if order.instalment_count > 1:
        numbers = "–".join(map(str, sorted({covers[0], covers[-1]})))
        lines.append(
            _("Instalment %(number)s of %(count)s") % {"number": numbers, "count": order.instalment_count}
        )
    if order.discount_minor:
        lines.append(_("The price of the name is after a discount of %s.") % order.reduction)
    return lines


def _conversion(invoice: Invoice) -> str:
    if not (invoice.home_tax and invoice.rate_day and invoice.exchange_rate):
        return ""
    rate = format_decimal(invoice.exchange_rate, "0.##########", locale=active_language())
    return _("The tax is %(amount)s, at the rate of %(rate)s (%(source)s, %(day)s).") % {
        "amount": _signed(invoice, invoice.home_tax),
        "rate": f"1 {invoice.currency} = {rate} {invoice.home_currency}",
        "source": invoice.rate_source or _("European Central Bank"),
        "day": day_in_words(invoice.rate_day),
    }


def _signed(invoice: Invoice, amount: Money) -> str:
    return f"−{amount}" if invoice.sign < 0 and amount.minor else str(amount)
