import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from orders.models import Order, PrivateLink
from tests.seller.choices import choose
from tests.storefront.api.callers import faults, problem
from tests.storefront.visitors import stored_enquiry

LINK = {"domain": "harbor.example", "amount_minor": 99_900, "currency": "EUR"}


def test_an_enquiry_is_answered_with_a_private_link(shop, seller, client):
    stored_enquiry(shop.list(status="unlisted"), "lead@example.com", "How much?")
    [enquiry] = seller.results("enquiries/", answered="false", domain="HARBOR.example")
    made = seller.post("private-links/", LINK | {"lead_email": enquiry["email"]}).json()
    assert (made["status"], made["warning"]) == ("open", "")
    assert "€999" in client.get(made["url"], follow=True).text
    assert seller.results("enquiries/", answered="false") == []
    assert seller.patch(f"enquiries/{enquiry['id']}/", answered=False).json() == enquiry

    assert seller.post(f"private-links/{made['id']}/revoke/").json()["status"] == "revoked"
    assert "€999" not in client.get(made["url"], follow=True).text
    assert made["url"] not in seller.get("private-links/").text


def test_the_same_key_and_body_give_the_same_link(shop, seller):
    shop.list()
    urls = [
        seller.post("private-links/", LINK, key).json()["url"] for key in ("one", "one", "two", None, None)
    ]
    assert urls[0] == urls[1] and len(set(urls)) == PrivateLink.objects.count() == 4


def test_a_link_that_cannot_sell_yet_says_so(shop, seller):
    shop.list()
    shop.set_status("withheld")
    assert "not for sale" in seller.post("private-links/", LINK).json()["warning"]


@pytest.mark.parametrize(
    "bad", [{"domain": "other.example"}, {"amount_minor": 1}, {"currency": "X"}, {"days": 0}], ids=str
)
def test_a_bad_link_is_refused_at_its_field(shop, seller, bad):
    shop.list()
    assert faults(seller.post("private-links/", LINK | bad)).keys() == bad.keys()


def test_staff_and_the_seller_read_every_buyers_orders(shop, seller, staff, buyer):
    paid, unpaid = shop.paid_order("one.example", "a@example.com"), shop.order("two.example", "b@example.com")
    rows = staff.results("sales/", limit=1)
    assert [(row["number"], row["buyer_email"]) for row in rows] == [
        (unpaid.number, "b@example.com"),
        (paid.number, "a@example.com"),
    ]
    assert "checkout_url" not in rows[0] and seller.get(f"sales/{paid.number}/").json() == rows[1]
    for only in ({"state": "awaiting_payment"}, {"domain": "two.example"}, {"buyer_email": "B@example.com"}):
        assert seller.results("sales/", **only) == rows[:1]
    assert problem(buyer.get("sales/")) == (403, "permission_denied")


def test_an_order_takes_its_language_from_the_body_or_else_the_header(shop, buyer):
    shop.list(), shop.list("two.example")
    choose(languages=["en", "uk", "de"])
    assert faults(buyer.order(language="es")) == {"language": ["This shop offers en, uk, de."]}
    buyer.headers["Accept-Language"] = "de-AT"
    assert buyer.order(language="uk").json()["language"] == "uk"
    buyer.order("two.example")
    assert Order.objects.get(domain_name="two.example").language == "de"


@pytest.mark.parametrize("path", ["sales/", "portfolio/", "private-links/", "enquiries/", "tokens/"])
def test_a_longer_list_takes_no_more_queries(shop, seller, path):
    def queries_with_one_more(name):
        stored_enquiry(shop.order(name, f"buyer@{name}").domain, "lead@example.com", "How much?")
        seller.post("private-links/", LINK | {"domain": name})
        seller.post("tokens/", {"email": f"buyer@{name}"})
        with CaptureQueriesContext(connection) as queries:
            assert seller.results(path)
        return len(queries)

    assert queries_with_one_more("one.example") == queries_with_one_more("two.example")
