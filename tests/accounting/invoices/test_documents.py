from urllib.parse import urlencode

import pytest

from accounting.invoices.models import Invoice, InvoicePdf
from catalog.models import DiscountCode
from core.languages.dates import day_in_words
from orders.billing.details import DetailsForm
from orders.models import Billing
from orders.privacy.erasing import continue_erasures
from storefront.models import BillingDetails
from tests.accounting.invoices.selling import FRENCH_ID, billed, documents, given, printed, sold, taxing
from tests.privacy.stories import erase, owner
from tests.privacy.traces import tables_with
from tests.storefront.api.callers import Caller
from tests.storefront.visitors import filled, page_of, signed_in, words

NEW = {"name": "Muster AG", "address": "Neuer Weg 2\n80331 München"}


def dispute(shop, order):
    shop.stripe.dispute(shop.purchase(order).payment_id)
    shop.catch_up()


def test_an_invoice_has_every_field_of_article_226(shop):
    taxing()
    DiscountCode.objects.create(code="TEN", percent_off=10)
    invoice = sold(shop, billing=billed("FR", FRENCH_ID), discount_code="TEN").invoices.get()
    text, day = printed(invoice), day_in_words(invoice.issued_on)
    for field in [
        f"Invoice {invoice.number} Date of issue {day} Date of payment and supply {day}",
        "Hafen Namen GmbH Kaistraße 1 20457 Hamburg Germany VAT ID: DE136695976",
        f"Ada Muster Ringstraße 5 10115 Berlin France VAT ID: {FRENCH_ID}",
        "Transfer of the domain name harbor.example",
        "discount of €150.00. 1 €1,350.00 Net €1,350.00 VAT at 0% €0.00 Total (EUR) €1,350.00",
        "Reverse charge",
    ]:
        assert field in text


@pytest.mark.parametrize(
    ("language", "phrase"),
    [
        ("de", "Steuerschuldnerschaft des Leistungsempfängers"),
        ("es", "Inversión del sujeto pasivo"),
        ("uk", "Рахунок-фактура"),
        ("ru", "Счёт-фактура"),
    ],
)
def test_an_invoice_is_in_the_buyers_language(shop, language, phrase):
    taxing()
    assert phrase in printed(sold(shop, billing=billed("FR", FRENCH_ID), language=language).invoices.get())


@pytest.mark.parametrize("name", ["Ґаздиня Їжак", "Σοφία Ťuk", "<b>A & B</b> <img src='x'>", "W" * 200])
def test_a_name_is_printed_as_it_was_given(shop, name):
    taxing(legal_details="line\n" * 390 + "شركة")
    invoice = sold(shop, billing=billed(name=name)).invoices.get()
    assert name.replace(" ", "") in printed(invoice).replace(" ", "")


def test_east_asian_names_are_taken_and_one_that_cannot_be_printed_is_asked_for_in_latin_letters():
    assert DetailsForm(given(name="株式会社みなと 한국 北京")).is_valid()
    for name in ["شركة الميناء", "บริษัท", "a\u202eb"]:
        assert "Use Latin letters" in DetailsForm(given(name=name)).errors["name"][0]


def test_with_tax_off_an_invoice_names_the_buyer_by_e_mail_and_has_no_tax_line(shop):
    taxing(vat_percent=None)
    text = printed(shop.paid_order().invoices.get())
    assert "Buyer buyer@example.com" in text and "VAT at" not in text


def test_only_its_buyer_and_staff_get_an_invoice(shop):
    taxing()
    order = sold(shop)
    number = order.invoices.get().number
    address = f"{page_of(order)}invoices/{number}.pdf"
    assert address in signed_in().get(page_of(order)).text
    pdf = signed_in().get(address).content
    assert pdf.startswith(b"%PDF") and signed_in("other@example.com").get(address).status_code == 404
    assert owner(shop).get(f"/admin/accounting/invoice/{number}.pdf").content == pdf
    assert number in owner(shop).get("/admin/accounting/invoice/", {"q": order.number}).text

    for caller in (Caller("buyer@example.com"), Caller("finance@example.com", staff=True)):
        (shown,) = caller.results("invoices/", order=order.number)
        sums = {"net_minor": 150_000, "tax_minor": 28_500, "total_minor": 178_500, "currency": "EUR"}
        assert shown.items() >= (sums | {"number": number, "kind": "invoice", "order": order.number}).items()
        assert caller.send("get", shown["pdf_url"], {"Accept": "application/pdf"}).content == pdf
        assert caller.results("invoices/", order="DS-NONE") == []
    stranger = Caller("other@example.com")
    assert (stranger.results("invoices/"), stranger.get(shown["pdf_url"]).status_code) == ([], 404)


def test_a_wrong_address_is_mended_once_by_a_credit_note_and_a_new_invoice(shop):
    taxing()
    order, browser = sold(shop), signed_in()
    address = page_of(order) + "invoices/correct/"
    form, old_tab = filled(browser.get(address), **NEW), filled(browser.get(address), name="X", address="Y")
    clicks = [browser.post(address, urlencode(form), "application/x-www-form-urlencoded") for _ in range(2)]
    assert [click.url for click in clicks] == [page_of(order)] * 2
    assert "Nothing was saved" in words(browser.post(address, old_tab))
    shop.refund(shop.purchase(order))
    shop.catch_up()
    assert [each[:2] for each in documents(order)] == [
        ("payment", 178_500),
        ("new_address", -178_500),
        ("new_address", 178_500),
        ("refund", -178_500),
    ]
    first, note, new, refunded = order.invoices.all()
    assert [each.buyer_name for each in (first, note, new, refunded)] == ["Ada Muster"] * 2 + [
        "Muster AG"
    ] * 2
    assert (note.corrects, refunded.corrects, order.sealed_billing.name) == (first, new, "Ada Muster")


def test_after_three_corrections_or_a_dispute_only_staff_can_correct(shop):
    taxing()
    order, disputed, browser = sold(shop), sold(shop, "other.example"), signed_in()
    address = page_of(order) + "invoices/correct/"
    for number in range(3):
        browser.post(address, filled(browser.get(address), **NEW | {"name": f"Name {number}"}))
    dispute(shop, disputed)
    for each in (order, disputed):
        refused = browser.post(page_of(each) + "invoices/correct/", NEW, follow=True)
        assert "can no longer be changed here" in words(refused)
    staff, address = owner(shop), f"/admin/accounting/invoice/correct/{disputed.number}/"
    staff.post(address, filled(staff.get(address), **NEW))
    assert (order.invoices.count(), disputed.invoices.last().buyer_name) == (7, "Muster AG")


def test_staff_see_who_bought_and_what_vies_said_also_in_the_evidence(shop):
    taxing()
    order = sold(shop, billing=billed("FR", FRENCH_ID))
    dispute(shop, order)
    payment = shop.purchase(order)
    for address in [
        f"/admin/orders/order/{order.pk}/",
        f"/admin/payments/payment/disputes/{payment.disputes.get().pk}/",
    ]:
        said = words(owner(shop).get(address))
        assert all(each in said for each in ["Ada Muster", FRENCH_ID, "Consultation number WAPI", "INV-"])


def test_a_receipt_stops_being_editable_once_there_is_a_dispute(shop):
    order, browser = shop.paid_order(), signed_in()
    address = page_of(order) + "receipt/"
    browser.post(address, filled(browser.get(address), company="Honest Ltd"))
    old_page = filled(browser.get(address), company="Somebody Else")
    dispute(shop, order)
    assert "can no longer be changed here" in words(browser.post(address, old_page))
    assert BillingDetails.objects.get().company == "Honest Ltd"


def test_erasure_keeps_a_sales_documents_for_their_years_and_then_blanks_them(shop):
    taxing()
    order = sold(shop, billing=billed("FR", FRENCH_ID))
    shop.finish_by_code(order)
    shop.clock.shift(200 * 86_400)
    erase("buyer@example.com")
    assert (Billing.objects.get().name, InvoicePdf.objects.count()) == ("Ada Muster", 1)
    shop.clock.shift(12 * 366 * 86_400)
    continue_erasures()
    assert tables_with("Ada Muster", "Ringstra", FRENCH_ID, "SANDBOX TRADING") == set()
    assert (Invoice.objects.get().total_minor, InvoicePdf.objects.count()) == (150_000, 0)
