"""A German seller who charges VAT, and their buyers."""

from decimal import Decimal
from io import BytesIO

from pypdf import PdfReader

from accounting.invoices.pdf import pdf_of
from orders.billing.details import DetailsForm
from orders.billing.taxing import checked
from tests.seller.choices import choose
from tests.support.shop import NAME

SELLER = {
    "legal_details": "Hafen Namen GmbH\nKaistraße 1\n20457 Hamburg",
    "country": "DE",
    "vat_id": "DE136695976",
    "vat_percent": Decimal(19),
}
FRENCH_ID = "FR40303265045"


def taxing(**changes):
    choose(**SELLER | changes)


def given(country="DE", vat_id="", name="Ada Muster", address="Ringstraße 5\n10115 Berlin"):
    return {"name": name, "address": address, "country": country, "vat_id": vat_id}


def billed(*where, **who):
    form = DetailsForm(given(*where, **who))
    assert form.is_valid(), form.errors
    return checked(form.details)


def sold(shop, name=NAME, billing=None, paying=None, **request):
    order = shop.order(name, billing=billing or billed(), **request)
    shop.pay(order, **paying or {})
    shop.catch_up()
    return shop.fresh(order)


def documents(order):
    return [
        (each.occasion, each.sign * each.total_minor, each.sign * each.tax_minor)
        for each in order.invoices.all()
    ]


def printed(invoice):
    pages = PdfReader(BytesIO(pdf_of(invoice))).pages
    return " ".join(" ".join(page.extract_text() for page in pages).split())
