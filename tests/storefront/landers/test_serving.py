import re
from contextlib import contextmanager
from datetime import timedelta
from html import unescape
from io import BytesIO
from random import Random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from PIL import Image

from catalog.models import Domain
from core.connections import Busy
from seller.logos import keep_logo
from storefront.landers.pages import LOOKS
from tests.seller.choices import choose
from tests.storefront.landers.conftest import Web
from tests.storefront.visitors import signed_in

NAME = "harbor.example"


def add(name=NAME, **fields):
    return Domain.objects.create(name=name, **{"price_minor": 240_000, "currency": "USD", **fields})


def link(page, words):
    return unescape(re.search(rf'href="([^"]+)">{words}<', page.text)[1])


@contextmanager
def database_down():
    connection.close()
    usual = dict(connection.settings_dict)
    connection.settings_dict["NAME"] = "no_such_database"
    try:
        yield
    finally:
        connection.settings_dict.update(usual)


def test_a_names_host_shows_its_price_and_one_click_leads_to_the_purchase_in_the_same_language(web):
    add()
    page = web.get(accept_language="de-CH, en;q=0.5")
    assert page.headers["Content-Language"] == "de"
    assert "2.400" in page.text
    address = link(page, "Jetzt kaufen")
    assert address == f"http://127.0.0.1:8000/names/{NAME}/buy/?lang=de"
    purchase = signed_in().get(address.removeprefix("http://127.0.0.1:8000"))
    assert (purchase.status_code, purchase["Content-Language"]) == (200, "de")


def test_the_address_goes_before_the_browser_and_only_the_sellers_languages_are_spoken(web):
    add()
    choose(languages=["en", "es"])
    long_list = "es," + "xx-yy;q=0.5," * 40
    spoken = [
        web.get(path="/?lang=es", accept_language="en"),
        web.get(path="/?lang=de", accept_language="de"),
        web.get(accept_language=long_list),
    ]
    assert [page.headers["Content-Language"] for page in spoken] == ["es", "en", "es"]


@pytest.mark.parametrize("host", ["www.xn--fa-hia.de", "XN--FA-HIA.DE", "xn--fa-hia.de:80", "xn--fa-hia.de."])
def test_every_spelling_of_the_host_gets_the_same_lander(web, host):
    add("faß.de")
    assert "faß.de is for sale" in web.get(host).text
    assert web.get(host).content == web.get("xn--fa-hia.de").content


@pytest.mark.parametrize(
    "path",
    [
        *("/admin/", "/api/v1/domains/", "/webhooks/stripe/", "/healthz", "/metrics", "/old/page.php?id=1"),
        *("/static/storefront/shop.css", f"/tls/allowed?domain={NAME}", "/%00%ff"),
    ],
)
def test_a_names_host_never_shows_the_site_and_an_old_path_leads_to_the_lander(web, path):
    add()
    answer = web.get(path=path)
    assert (answer.status_code, answer.headers["Location"]) == (302, "/")
    assert web.get(path=path, method="POST").status_code == 405


def test_in_live_mode_plain_http_is_served_with_no_cookie_no_hsts_and_no_script(web, settings):
    settings.LIVE, settings.SECURE_SSL_REDIRECT, settings.SECURE_HSTS_SECONDS = True, True, 3600
    add("harbor.com")
    for scheme in ("http", "https"):
        page = web.get("harbor.com", "/?lang=de", x_forwarded_proto=scheme)
        assert page.status_code == 200
        assert not {"set-cookie", "strict-transport-security"} & set(page.headers)
        assert "<script" not in page.text
    assert web.may_get_certificate("harbor.com") == 200


@pytest.mark.parametrize(
    "host",
    [
        "other.example",
        "a.harbor.example",
        "10.0.0.11:8000",
        "web",
        "a b",
        "",
        "localhost:",
        f"localhost:{'0' * 999}x",
    ],
)
def test_an_unknown_host_gets_404_and_no_log_line_but_health_checks_and_webhooks_pass(web, host, caplog):
    add()
    assert [web.get(host, path).status_code for path in ("/", "/admin/", "/healthz")] == [404, 404, 200]
    assert caplog.records == []
    assert web.get(host, "/webhooks/stripe/", "POST").status_code == 400  # the view's: it is not signed


def test_the_shops_own_host_stays_the_shop_when_it_is_in_the_catalogue(web, settings):
    settings.ALLOWED_HOSTS = [NAME]
    add()
    assert web.get(path="/terms/").status_code == 200
    assert "/static/" in web.get().text
    assert web.may_get_certificate(NAME) == 404


def test_a_lander_follows_its_name_within_five_seconds(web, shop):
    assert web.get().status_code == web.may_get_certificate(NAME) == 404
    shop.list(price=123_400, currency="USD")
    assert "$1,234" in web.later().text
    Domain.objects.update(price_minor=150_000)
    choose(name="Fine Names")
    page = web.later()
    assert "$1,500" in page.text and "Fine Names" in page.text
    order = shop.order()
    page = web.later()
    assert "is reserved" in page.text and "Buy now" not in page.text
    assert web.may_get_certificate(f"www.{NAME}") == 200
    shop.pay(order)
    shop.catch_up()
    page = web.later()
    assert "has been sold" in page.text and "1,500" not in page.text
    assert web.may_get_certificate(NAME) == 404


@pytest.mark.parametrize(
    "fields", [{"status": "unlisted"}, {"status": "withheld"}, {"status": "sold", "hidden": True}]
)
def test_a_name_that_is_not_listed_reveals_nothing_and_gets_no_certificate(web, fields):
    add(description="Secret plans", **fields)
    page = web.get().text
    assert "not for sale at the moment" in page and "noindex" in page
    assert not re.search("2,400|Secret|Buy now|/names/", page)
    assert web.may_get_certificate(NAME) == 404


def test_a_name_that_cannot_be_bought_now_has_no_buy_button_and_no_page_shows_a_floor(web):
    add(price_minor=None, floor_minor=77_700, offer_currency="USD")
    add("soon.example", expires_on=timezone.now().date() + timedelta(days=2))
    unpriced, expiring = web.get(), web.get("soon.example")
    assert "Price on request" in unpriced.text and "$777" not in unpriced.text
    assert "cannot be bought online" in expiring.text
    assert "Buy now" not in unpriced.text + expiring.text
    assert f"/names/{NAME}/offer/" in link(unpriced, "Make an offer")


@pytest.mark.parametrize("asked", ["", "other.example", f"a.{NAME}", "%00", "%ff", "10.0.0.1", "a" * 5000])
def test_no_certificate_is_allowed_for_anything_but_a_name_and_its_www(web, asked):
    add()
    assert web.may_get_certificate(asked) == 404


def test_the_sellers_text_stays_text(web):
    add(description='"><script>alert(1)</script> {{ price }}')
    choose(name="<b>Names</b>")
    page = web.get().text
    assert "<script" not in page and "<b>" not in page
    assert "&lt;script&gt;alert(1)&lt;/script&gt; {{ price }}" in page


def test_each_look_weighs_under_30_kb_with_the_heaviest_logo_and_description(web):
    name = ".".join(["a" * 63, "example"])
    add(name, description='"' * 5000)
    Image.frombytes("RGBA", (512, 136), Random(0).randbytes(512 * 136 * 4)).save(noise := BytesIO(), "PNG")
    choose(logo=keep_logo(noise.getvalue()), name="Щ" * 100)
    pages = set()
    for look in LOOKS:
        choose(lander_look=look)
        page, logo = web.later(name, accept_language="uk"), web.get(name, "/logo")
        assert Image.open(BytesIO(logo.content)).format == "WEBP"
        assert len(page.content) + len(logo.content) < 30_000
        assert web.get(name, f"/?look={look}&lang=uk").content == page.content
        pages.add(page.content)
    assert len(pages) == 3


def test_a_name_that_is_asked_for_is_kept_fresh_without_any_request_reading_the_database(web):
    for number in range(20):
        add(f"name{number}.example")
        web.get(f"name{number}.example")
        web.get(f"name{number}.example")
    Domain.objects.update(price_minor=150_000)
    web.now += 3
    with CaptureQueriesContext(connection) as refreshing:
        web.memory.refresh()
    web.now += 3
    with CaptureQueriesContext(connection) as serving:
        assert all("$1,500" in web.get(f"name{number}.example").text for number in range(20))
    assert (len(refreshing), len(serving)) == (2, 0)


def test_while_postgresql_is_down_landers_already_served_are_still_served(web, caplog):
    add()
    add("unseen.example")
    page = web.get()
    with database_down():
        assert web.later().content == web.later().content == page.content
        assert web.get("unseen.example").status_code == web.may_get_certificate("unseen.example") == 503
        assert web.get("unseen.example", "/healthz").status_code == 200
    assert len(caplog.records) == 1
    Domain.objects.update(price_minor=150_000)
    web.memory.refresh()
    assert "$1,500" in web.get().text


def test_made_up_hosts_fill_no_memory_and_push_out_no_name(db):
    web = Web(most_names=3)
    for number in range(5):
        add(f"name{number}.example")
        web.get(f"name{number}.example")
    for number in range(20):
        web.get(f"made-up{number}.example")
    assert list(web.memory.known) == ["name2.example", "name3.example", "name4.example"]
    assert len(web.memory.unknown) == 3


def test_a_full_lane_of_landers_holds_up_neither_webhooks_nor_the_shop(db):
    def full():
        raise Busy

    add()
    web = Web(place=full)
    assert web.get().status_code == 503
    assert web.get("hooks.example", "/webhooks/stripe/", "POST").status_code == 400
    assert web.get("localhost", "/terms/").status_code == 200
