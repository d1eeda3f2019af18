from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given as for_any
from hypothesis import strategies as st

from catalog.models import DiscountCode
from core.money import Money
from orders.models import Billing, Order
from orders.pricing.quote import Quote
from orders.pricing.tax import with_tax
from orders.pricing.tax_rules import Taxation, TaxPolicy, taxation_of
from seller.models import TaxRule
from seller.vat_ids import well_formed
from tests.accounting.invoices.selling import FRENCH_ID, SELLER, billed, given, printed, sold, taxing
from tests.privacy.stories import owner
from tests.storefront.api.callers import Caller, faults, problem
from tests.storefront.landers.conftest import Web
from tests.storefront.visitors import BUY, filled, signed_in, words


def typed(*where, **who):
    return {f"billing-{name}": value for name, value in given(*where, **who).items()}


def total_for(browser, *where, **who):
    return browser.post(BUY, filled(browser.get(BUY), apply="billing", **typed(*where, **who)), follow=True)


@pytest.mark.parametrize(
    ("buyer", "reason", "shown"),
    [
        (["DE", "DE136695976"], "home", "VAT at 19%€285.00 Total (EUR)€1,785.00"),
        (["FR", FRENCH_ID], "reverse_charge", "VAT at 0%€0.00 Total (EUR)€1,500.00 Reverse charge"),
        (["FR"], "eu_consumer", "VAT at 19%€285.00 Total (EUR)€1,785.00"),
        (["US"], "outside_eu", "VAT at 0%€0.00 Total (EUR)€1,500.00 Not subject to EU VAT"),
    ],
)
def test_the_buyer_sees_net_tax_and_total_and_stripe_is_asked_for_that_total(shop, buyer, reason, shown):
    taxing()
    shop.list()
    page = total_for(browser := signed_in(), *buyer)
    assert f"Net€1,500.00 {shown}" in words(page) and not Order.objects.exists()
    browser.post(BUY, filled(page, **typed(*buyer)))
    order = Order.objects.get()
    assert order.sealed_billing.tax_reason == reason and f"Total (EUR){order.amount}" in shown
    shop.deliver(shop.pay(order))
    assert shop.purchase(order).amount == order.amount


def test_nothing_is_ordered_without_details_or_before_their_tax_was_shown(shop):
    taxing()
    shop.list()
    browser = signed_in()
    assert "Continue to payment" not in words(browser.get(BUY))
    assert "This field is required" in words(browser.post(BUY, filled(browser.get(BUY)), follow=True))
    changed = browser.post(BUY, filled(total_for(browser, "US"), **typed("DE")), follow=True)
    assert "€1,785.00" in words(changed) and not Order.objects.exists()


def test_the_buyer_is_asked_again_if_the_tax_has_risen_since_the_page_was_shown(shop):
    taxing()
    shop.list()
    page = total_for(browser := signed_in(), "US")
    TaxRule.objects.create(place="US", buyers="all", percent="8.875")
    assert "The price is now €1,633.13" in words(browser.post(BUY, filled(page, **typed("US"))))
    assert not Order.objects.exists()


def test_a_total_that_only_tax_takes_above_stripes_ceiling_leaves_the_details_open(shop):
    taxing()
    shop.list(price=90_000_000)
    browser = signed_in()
    assert "Show the total" in words(browser.get(BUY))
    at_home = total_for(browser, "DE")
    assert "Ask the seller" in words(at_home) and "Continue to payment" not in words(at_home)
    browser.post(BUY, filled(at_home, **typed("DE")))
    assert not Order.objects.exists()
    browser.post(BUY, filled(total_for(browser, "US"), **typed("US")))
    assert Order.objects.get().amount_minor == 90_000_000


def test_a_malformed_id_gets_a_message_and_loses_nothing_that_was_typed(shop):
    taxing()
    shop.list()
    page = total_for(signed_in(), "FR", "FR40303265046")
    assert "not a VAT ID of that country" in words(page)
    assert all(each in page.text for each in ["FR40303265046", "Ada Muster", "10115 Berlin"])


@pytest.mark.parametrize(
    ("trouble", "status", "said"),
    [
        (lambda box: box.tax_offices.unknown_ids.add(FRENCH_ID), "unknown", "does not know this one"),
        (lambda box: setattr(box.tax_offices, "vies_error", "MS_UNAVAILABLE"), "cannot_tell", "cannot check"),
        (lambda box: box.faults.answer("POST", "/vies/", 503, times=None), "cannot_tell", "cannot check"),
    ],
)
def test_an_id_that_vies_has_not_confirmed_is_said_to_be_so_and_pays_the_tax(shop, trouble, status, said):
    taxing()
    shop.list()
    trouble(shop.sandbox)
    page = total_for(browser := signed_in(), "FR", FRENCH_ID)
    assert said in words(page)
    browser.post(BUY, filled(page, **typed("FR", FRENCH_ID)))
    assert (Order.objects.get().tax_minor, Billing.objects.get().vat_status) == (28_500, status)


def test_a_buyer_who_waits_for_vies_gets_reverse_charge(shop):
    taxing()
    shop.list()
    shop.sandbox.faults.answer("POST", "/vies/", 503)
    assert "€1,785.00" in words(total_for(browser := signed_in(), "FR", FRENCH_ID))
    assert "Reverse charge" in words(total_for(browser, "FR", FRENCH_ID))


def test_an_id_is_checked_even_if_vies_does_not_know_the_sellers(shop):
    taxing()
    shop.sandbox.tax_offices.unknown_ids.add(SELLER["vat_id"])
    check = billed("FR", FRENCH_ID).check
    assert (check.status, check.reference) == ("valid", "")


def test_the_api_takes_billing_and_refuses_an_id_that_is_not_confirmed(shop):
    taxing()
    shop.list()
    buyer, billing, offices = Caller("buyer@example.com"), given("fr", FRENCH_ID), shop.sandbox.tax_offices
    assert "vat_id" in faults(buyer.order(billing=given("FR", "FR1")))["billing"][0]
    assert "country" in faults(buyer.order(billing=given("XX")))["billing"][0]
    offices.unknown_ids.add(FRENCH_ID)
    assert problem(buyer.order(billing=billing)) == (409, "vat_id_unknown")
    offices.reset()
    made = buyer.order(key="k", billing=billing).json()
    assert (made["amount_minor"], made["tax_minor"]) == (150_000, 0)
    offices.vies_error = "MS_MAX_CONCURRENT_REQ"
    assert buyer.order(key="k", billing=billing).json()["number"] == made["number"]
    assert problem(buyer.order(key="k", billing=given())) == (422, "idempotency_key_reused")
    shop.list("other.example")
    assert problem(buyer.order("other.example", billing=billing)) == (503, "vat_check_unavailable")


def test_a_program_that_knows_nothing_of_tax_still_orders_and_pays_the_rate_at_home(shop):
    taxing()
    shop.list()
    DiscountCode.objects.create(code="TEN", percent_off=10)
    made = Caller("buyer@example.com").order(discount_code="TEN", amount_minor=135_000, currency="EUR").json()
    assert (made["amount_minor"], made["tax_minor"]) == (160_650, 25_650)


def test_tax_is_off_until_the_settings_give_a_rate(shop):
    assert (shop.seal().tax_minor, Billing.objects.count()) == (0, 0)
    seller = Caller("seller@example.com", manage=True)
    assert list(faults(seller.patch("settings/", vat_percent=19))) == ["country"]
    assert list(faults(seller.patch("settings/", vat_percent=19, country="DE", vat_id="DE1"))) == ["vat_id"]
    assert list(faults(seller.patch("settings/", vat_percent=-1))) == ["vat_percent"]
    saved = seller.patch("settings/", vat_percent=20, country="DE", vat_id="136 695 976").json()
    assert (saved["vat_percent"], saved["vat_id"]) == ("20", "DE136695976")
    assert shop.seal("other.example").tax_minor == 30_000


@pytest.mark.parametrize(("included", "said"), [(True, "includes any tax"), (False, "Tax may be added")])
def test_a_names_page_and_its_lander_say_whether_tax_comes_on_top(shop, client, included, said):
    def say_it():
        return {said in page.text for page in (client.get("/names/harbor.example/"), Web().get())}

    shop.list()
    assert say_it() == {False}
    taxing(prices_include_tax=included)
    assert say_it() == {True}
    order = shop.seal(billing=billed())
    assert (order.amount_minor, order.tax_minor) == ((150_000, 23_950) if included else (178_500, 28_500))


def test_an_owner_adds_a_rule_whose_wording_is_printed(shop):
    taxing()
    staff, rule = owner(shop), {"place": "CH", "buyers": "businesses", "percent": "0"}
    assert "must say why" in words(staff.post("/admin/seller/taxrule/add/", rule))
    listed = staff.post("/admin/seller/taxrule/add/", rule | {"wording": "Bezugsteuer"}, follow=True)
    assert (
        "Switzerland 0% Not subject to EU VAT: the place of supply is outside the EU.0% Bezugsteuer"
        in words(listed)
    )
    assert "Bezugsteuer" in printed(sold(shop, billing=billed("CH", "CHE-107.787.577 MWST")).invoices.get())


@pytest.mark.parametrize(
    ("seller", "buyer", "is_business", "percent"),
    [
        ("DE", "FR", False, 20),
        ("DE", "MC", False, 20),
        ("DE", "FR", True, 0),
        ("DE", "IT", False, 21),
        ("DE", "DE", False, 19),
        ("DE", "GB", True, 5),
        ("DE", "GB", False, 6),
        ("GB", "DE", False, 21),
        ("GB", "US", False, 0),
    ],
)
def test_the_most_particular_rule_applies(seller, buyer, is_business, percent):
    rules = {("FR", "consumers"): 20, ("EU", "consumers"): 21, ("GB", "businesses"): 5, ("GB", "all"): 6}
    policy = TaxPolicy(seller, Decimal(19), {key: Taxation(Decimal(rate)) for key, rate in rules.items()})
    assert taxation_of(policy, buyer, is_business=is_business).percent == percent


@pytest.mark.parametrize(
    ("vat_id", "country", "written"),
    [
        ("fr 40 303 265 045", "MC", FRENCH_ID),
        ("GR094259216", "GR", "EL094259216"),
        (FRENCH_ID, "DE", None),
        ("GB980780685", "GB", None),
        ("", "DE", None),
    ],
)
def test_an_id_must_be_one_of_the_buyers_country(vat_id, country, written):
    assert well_formed(vat_id, country) == written


@for_any(
    price=st.integers(10_000, 10**11),
    discount=st.integers(0, 5000),
    months=st.integers(1, 60),
    markup=st.integers(0, 10**6),
    percent=st.decimals(0, 99, places=3),
    included=st.booleans(),
)
def test_any_price_discount_markup_and_term_add_up_to_the_cent(
    price, discount, months, markup, percent, included
):
    before = Quote(Money(price, "EUR"), discount).over(months, markup)
    quote = with_tax(before, Taxation(percent), included=included)
    total, tax, rate = quote.total.minor, quote.tax_minor, Fraction(percent) / 100
    assert (total if included else total - tax) == price - discount + markup
    assert abs(tax - (total * rate / (1 + rate) if included else (total - tax) * rate)) <= Fraction(1, 2)
    assert sum(share.amount.minor for share in quote.schedule) == total
    assert sum(share.tax.minor for share in quote.schedule) == tax
