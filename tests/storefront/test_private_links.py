import re
from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry

from core.money import Money
from orders.models import Order, PrivateLink
from storefront.models import Enquiry
from tests.storefront.visitors import buy, filled, signed_in, words
from tests.support.forms import form_on
from tests.support.shop import NAME
from tests.support.threads import at_once

LINKS = "/admin/orders/privatelink/"
AGREED = {"name": NAME, "agreed_price": "1 200,50", "currency": "EUR", "days": 7}


@pytest.fixture(autouse=True)
def domain(shop):
    return shop.list(price=None, status="unlisted")


@pytest.fixture
def link(admin_client):
    return re.search(r"/private/[\w-]+/", admin_client.post(LINKS + "add/", AGREED).text)[0]


def test_an_unlisted_unpriced_name_sells_once_at_the_agreed_price(shop, admin_client, buyer, link):
    assert "A private offer" in words(buyer.get(link))
    buy(buyer, link)
    order = Order.objects.get()
    assert order.amount == Money(120_050, "EUR")
    shop.deliver(shop.pay(order))
    assert "Used" in admin_client.get(LINKS).text

    shop.refund(shop.purchase(order))
    shop.catch_up()
    assert "already used" in words(signed_in("other@example.com").get(link))


def test_reloading_the_page_that_shows_a_link_makes_no_second_one(admin_client, domain):
    enquiry = domain.enquiries.create(email="lead@example.com", message="Would you take 1200?")
    form = filled(admin_client.get(LINKS + "add/"), **AGREED, lead_email=enquiry.email)
    first, again, dearer = (
        re.search(r"/private/[\w-]+/", admin_client.post(LINKS + "add/", sent).text)[0]
        for sent in (form, form, form | {"agreed_price": "1300"})
    )
    assert first == again != dearer
    assert (PrivateLink.objects.count(), Enquiry.objects.get().answered) == (2, True)


def test_the_address_is_shown_once_and_stored_nowhere(admin_client, link):
    pages = [admin_client.get(LINKS + rest, follow=True) for rest in ["", f"{PrivateLink.objects.get().pk}/"]]
    kept = [*PrivateLink.objects.values(), *LogEntry.objects.values(), dict(admin_client.session)]
    assert link.split("/")[2] not in str([*(page.text for page in pages), kept, admin_client.cookies])


def test_a_visitor_sees_the_offer_and_signs_in_to_buy(client, link):
    page = client.get(link)
    assert "€1,200.50 Sign in to buy" in words(page)
    assert (page["Referrer-Policy"], "no-store" in page["Cache-Control"]) == ("same-origin", True)
    assert 'content="noindex"' in page.text
    assert client.post(link).url == f"/accounts/login/?next={link}"
    assert client.get("/private/guess/").status_code == 404


@pytest.mark.parametrize("end", ["revoked", "expired"])
def test_an_ended_link_sells_nothing(admin_client, buyer, clock, link, end):
    form = filled(buyer.get(link))
    if end == "revoked":
        admin_client.post(LINKS, {"action": "revoke", "_selected_action": [PrivateLink.objects.get().pk]})
    else:
        clock.shift(timedelta(days=7))
    assert "This link has expired" in words(buyer.post(link, form))
    assert end.title() in admin_client.get(LINKS).text
    assert not Order.objects.exists()


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [
        ({"agreed_price": "1.500"}, "ambiguous"),
        ({"agreed_price": "0"}, "ways to pay can take this amount"),
        ({"agreed_price": "1000000"}, "ways to pay can take this amount"),
        ({"agreed_price": "$900"}, "currencies disagree"),
        ({"name": "other.example"}, "not in the catalogue"),
        ({"name": "no name"}, "not a valid domain name"),
    ],
)
def test_a_mistake_makes_no_link(admin_client, mistake, reason):
    assert reason in admin_client.post(LINKS + "add/", AGREED | mistake).text
    assert not PrivateLink.objects.exists()


def test_an_enquiry_leads_to_a_form_with_its_name_and_address(admin_client, domain):
    enquiry = Enquiry.objects.create(domain=domain, email="lead+1@example.com", message="?")
    page = admin_client.get(f"/admin/storefront/enquiry/{enquiry.pk}/change/").text
    form = admin_client.get(re.search(rf'"({LINKS}add/\?[^"]+)"', page)[1].replace("&amp;", "&")).text
    assert f'value="{NAME}"' in form and 'value="lead+1@example.com"' in form


def test_a_lead_with_an_unpaid_order_at_another_price_is_told_and_can_change(shop, admin_client, buyer, link):
    dearer = admin_client.post(LINKS + "add/", AGREED | {"agreed_price": "2000"})
    buy(buyer, re.search(r"/private/[\w-]+/", dearer.text)[0])
    asked = buyer.get(link)
    assert "You have an unpaid order for this name at €2,000.00. To buy at €1,200.50" in words(asked)

    form = form_on(asked, Order.objects.get().number)
    form.send(cancel=Order.objects.get().number)
    buy(buyer, link)
    assert list(Order.objects.order_by("pk").values_list("state", "amount_minor")) == [
        ("cancelled", 200_000),
        ("awaiting_payment", 120_050),
    ]


@pytest.mark.parametrize("paid_meanwhile", [True, False])
def test_a_double_click_cancels_the_earlier_order_unless_it_was_paid(
    shop, admin_client, buyer, link, paid_meanwhile
):
    dearer = admin_client.post(LINKS + "add/", AGREED | {"agreed_price": "2000"})
    buy(buyer, re.search(r"/private/[\w-]+/", dearer.text)[0])
    order = Order.objects.get()
    form = form_on(buyer.get(link), order.number)
    if paid_meanwhile:
        shop.pay(order)
    at_once(*[lambda: form.send(follow=False, cancel=order.number)] * 2)
    shop.catch_up()
    assert shop.state(order) == ("awaiting_fulfillment" if paid_meanwhile else "cancelled")
    assert ("is cancelled" in words(buyer.get(link, follow=True))) == (not paid_meanwhile)
