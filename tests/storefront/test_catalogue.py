import re
from datetime import timedelta
from xml.etree import ElementTree

import pytest
from django.utils import timezone

from catalog.models import Domain
from storefront.views.crawlers import PART_SIZE
from tests.storefront.visitors import page_of, words
from tests.support.shop import NAME

PAGE = f"/names/{NAME}/"


def found(client, query=""):
    return re.findall(r'href="/names/([^/]+)/"', client.get(f"/?{query}").text)


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("", ["ash.test", "harbor.example", "hare.example"]),
        ("q=HAR", ["harbor.example", "hare.example"]),
        ("ending=test", ["ash.test"]),
        ("min_price=100&max_price=1000", ["hare.example"]),
        ("min_price=100&max_price=1.000&lang=es", ["hare.example"]),
        ("max_length=4&sort=-price", ["hare.example", "ash.test"]),
    ],
)
def test_listed_names_are_searched_filtered_and_sorted(shop, client, query, names):
    shop.list()
    shop.list("hare.example", 50_000)
    shop.list("ash.test", 5_000)
    shop.list("hardly.example", status="unlisted")
    assert found(client, query) == names


def test_the_next_page_keeps_the_search(db, client):
    for number in range(30):
        Domain.objects.create(name=f"oak{number:02}.test")
    Domain.objects.create(name="pine.test")
    assert 'href="?q=oak&amp;page=2"' in client.get("/?q=oak").text
    assert found(client, "q=oak&page=2") == [f"oak{number}.test" for number in range(24, 30)]


def test_a_filter_that_makes_no_sense_is_explained(shop, client):
    shop.list()
    shop.list("ash.test", currency="USD")
    assert "Choose a currency" in words(client.get("/?min_price=5"))
    assert "Price to: Enter a number." in words(client.get("/?max_price=cheap"))


def test_a_held_name_is_shown_as_reserved_and_then_as_sold(shop, client, buyer):
    order = shop.order()
    until = f"until {order.reserved_until.day} {order.reserved_until:%B %Y, %H:%M} UTC"
    for address in ["/", PAGE]:
        page = client.get(address)
        assert until in words(page) and "Buy now" not in page.text and order.number not in page.text
    assert page_of(order) in buyer.get(PAGE).text

    shop.deliver(shop.pay(order))
    assert all("Sold" in words(client.get(address)) for address in ["/", PAGE])


@pytest.mark.parametrize("status", ["unlisted", "withheld"])
def test_a_name_off_sale_has_no_page(shop, buyer, status):
    shop.list(status=status)
    assert [buyer.get(address).status_code for address in [PAGE, PAGE + "buy/"]] == [404, 404]


def test_delivery_lock_and_eligibility_are_told_before_paying(shop, buyer):
    shop.list("harbor.eu", manual=True, transfer_locked_until=timezone.localdate() + timedelta(days=20))
    for address in ["/names/harbor.eu/", "/names/harbor.eu/buy/"]:
        page = words(buyer.get(address))
        for told in ["cannot move to another registrar until", "resident of the EU", "the seller prepares"]:
            assert told in page


def test_an_international_name_shows_both_forms_and_warns_of_a_look_alike(shop, buyer):
    shop.list("xn--pple-43d.example")
    shop.list("xn--caf-dma.example")
    for address in ["/names/аpple.example/", "/names/xn--pple-43d.example/buy/"]:
        page = words(buyer.get(address))
        assert "аpple.example" in page and "xn--pple-43d.example" in page and "Look closely" in page
    assert "Look closely" not in words(buyer.get("/names/café.example/"))


@pytest.mark.parametrize("price", [None, 100_000_000])
def test_a_name_that_checkout_cannot_sell_takes_an_offer(shop, client, price):
    shop.list(price=price)
    page = words(client.get(PAGE))
    assert "Make an offer" in page and "Buy now" not in page


def test_the_sitemap_leads_to_every_listed_name_and_no_other(db, client, settings):
    Domain.objects.create(id=PART_SIZE - 1, name="first.test", categories=["Sea & Sky"])
    Domain.objects.create(id=PART_SIZE, name="second.test")
    Domain.objects.create(id=3 * PART_SIZE, name="hidden.test", status="unlisted", categories=["Secret"])
    Domain.objects.create(id=5 * PART_SIZE, name="last.test")

    def paths(path):
        tree = ElementTree.fromstring(client.get(path).content)
        return [loc.text.removeprefix(settings.SITE_URL) for loc in tree.iterfind(".//{*}loc")]

    names = [f"/names/{label}.test/" for label in ["first", "second", "last"]]
    listed = [path for part in paths("/sitemap.xml") for path in paths(part)]
    assert listed == [
        "/",
        "/browse/",
        "/terms/",
        "/privacy/",
        "/contact/",
        "/categories/Sea%20&%20Sky/",
        *names,
    ]
    assert client.get("/sitemap-3.xml").status_code == 404


def test_crawlers_are_kept_from_a_test_shop_and_from_private_pages(db, client, settings):
    assert "Disallow: /\n" in client.get("/robots.txt").text
    settings.LIVE = True
    robots = client.get("/robots.txt").text
    assert "Disallow: /\n" not in robots and "Disallow: /private/\n" in robots
