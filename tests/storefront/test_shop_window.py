import json
import re
from io import BytesIO

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image, ImageChops

from catalog.models import Domain
from tests.seller.choices import choose
from tests.storefront.visitors import words
from tests.support.shop import NAME

PAGE = f"/names/{NAME}/"
MARKUP = '</script><script>alert("x")</script> & "more"'


def add(*names, **fields):
    for name in names:
        Domain.objects.create(name=name, **fields)


def shown(page, after=""):
    return re.findall(r'<a href="/names/([^/]+)/"', page.text[page.text.index(after) :])


def structured_data(page):
    return [json.loads(each) for each in re.findall(r'"application/ld\+json">(.*?)</script>', page.text)]


def test_the_home_page_opens_on_featured_names_categories_and_the_newest(db, client):
    add("star.test", featured=True, categories=["Sky"])
    add("secret.test", featured=True, categories=["Secrets"], status="unlisted")
    add(*(f"oak{number:02}.test" for number in range(30)))
    home = client.get("/?utm_source=mail")
    assert shown(home) == ["star.test", *(f"oak{number}.test" for number in range(29, 21, -1))]
    assert 'href="/categories/Sky/"' in home.text and "secret" not in home.text.lower()
    assert "Show all names" in words(home) and "Page 1" not in words(home)
    for address in ["/?page=1", "/?sort=name", "/?q=", "/browse/"]:
        assert "Page 1 of 2" in words(client.get(address))


def test_a_small_shop_shows_each_of_its_names_once(db, client):
    assert "No names are for sale yet" in words(client.get("/"))
    add("pine.test", "ash.test")
    assert "Featured" not in words(client.get("/"))
    add("oak.test", featured=True)
    home = client.get("/")
    assert shown(home) == ["oak.test", "ash.test", "pine.test"]
    assert "Show all names" not in words(home)


@pytest.mark.parametrize("category", ["Travel", "Health & Fitness", "AI/ML", "Їжа", "50% off?", "<b>#1</b>"])
def test_a_category_has_a_page_that_can_be_searched(db, client, category):
    add("oak.test", "ash.test", categories=["Trees", category])
    add("pine.test", categories=["Trees"])
    links = re.findall(r'href="(/categories/[^"]+)"', client.get("/categories/").text)
    [address] = [link.replace("&amp;", "&") for link in links if "Trees" not in link]
    page = client.get(address)
    assert shown(page) == ["ash.test", "oak.test"]
    assert category in words(page) and "<b>" not in page.text
    assert shown(client.get(address + "?q=oa")) == ["oak.test"]


def test_a_category_with_no_listed_name_has_no_page(db, client):
    add("oak.test", categories=["Secrets"], status="unlisted")
    assert client.get("/categories/Secrets/").status_code == 404


def test_similar_names_begin_or_end_alike_or_share_a_category_and_can_be_bought(shop, client):
    shop.list(categories=["Sea"])
    add("harbor.test", "blueharbor.test", "quiz.test")
    add("yacht.test", categories=["Sea"])
    add("harbors.test", status="unlisted")
    shop.order("harborside.example")
    add(*(f"{start}{number}.test" for start in ("dune", "sun") for number in range(20)))
    assert shown(client.get(PAGE), "Similar names") == ["harbor.test", "blueharbor.test", "yacht.test"]


def test_a_name_is_described_to_search_engines_and_link_previews(shop, client, settings):
    shop.list(description=MARKUP)
    page = client.get(PAGE)
    [product] = structured_data(page)
    assert (product["name"], product["description"]) == (NAME, MARKUP)
    offer = product["offers"]
    assert (offer["price"], offer["priceCurrency"]) == ("1500.00", "EUR")
    assert offer["availability"] == "https://schema.org/InStock"
    assert f'<meta property="og:title" content="{NAME} is for sale">' in page.text
    assert f'<link rel="canonical" href="{settings.SITE_URL}{PAGE}">' in page.text
    assert "<script>alert" not in page.text and 'content="</script>' not in page.text
    assert structured_data(client.get(PAGE + "?lang=de"))[0]["offers"]["price"] == "1500.00"


def test_a_name_that_cannot_be_bought_is_not_advertised_as_in_stock(shop, client):
    shop.list("ask.example", price=None)
    assert "offers" not in structured_data(client.get("/names/ask.example/"))[0]
    order = shop.order()
    assert structured_data(client.get(PAGE))[0]["offers"]["availability"].endswith("OutOfStock")
    shop.deliver(shop.pay(order))
    sold = client.get(PAGE)
    assert not structured_data(sold) and "og:title" not in sold.text and "noindex" in sold.text


def test_the_pages_show_the_sellers_settings_as_text(shop, client):
    shop.list()
    choose(
        name="Oak & <Ash>", headline=MARKUP, legal_details="Oak Ltd\n1 <b>Wood</b> Lane", email="a@oak.test"
    )
    home, page = client.get("/"), client.get(PAGE)
    assert MARKUP in words(home) and "<script>alert" not in home.text and "/theme.css?" in home.text
    assert structured_data(home)[0]["name"] == "Oak & <Ash>"
    assert all(told in words(page) for told in ["Oak & <Ash>", "1 <b>Wood</b> Lane", "a@oak.test"])


def test_a_full_refund_is_promised_only_under_the_terms_that_promise_it(shop, client):
    shop.list()
    assert "refunded in full" in words(client.get(PAGE))
    choose(terms={"en": "All sales are final."}, privacy_notice={"en": "We keep little."})
    assert "refunded in full" not in words(client.get(PAGE))
    assert '<div lang="en"><p>All sales are final.' in client.get("/terms/?lang=de").text
    assert "We keep little." in words(client.get("/privacy/"))


@pytest.mark.parametrize("address", ["/", "/browse/", "/categories/Sea/", PAGE])
def test_more_names_take_no_more_queries(shop, client, address):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert client.get(address).status_code == 200
        return len(captured)

    shop.list(categories=["Sea"])
    few = queries()
    add(*(f"harbor{number}.test" for number in range(30)), featured=True, categories=["Sea"])
    assert queries() == few


@pytest.mark.parametrize("name", ["ai.test", "w" * 63 + ".test"])
def test_a_link_preview_has_a_picture_of_the_name_on_the_sellers_colour(db, client, name):
    add(name)
    choose(accent="#203080", name="Крамниця")
    [address] = re.findall(r'"og:image" content="http://[^/]+([^"]+)"', client.get(f"/names/{name}/").text)
    picture = Image.open(BytesIO(client.get(address).content)).convert("RGB")
    left, _, right, _ = ImageChops.difference(picture, Image.new("RGB", (1200, 630), "#203080")).getbbox()
    assert 50 < left < 500 and 700 < right < 1150


def test_an_unlisted_name_and_one_in_other_letters_have_no_picture(db, client):
    add("secret.test", status="unlisted")
    add("кава.test")
    assert "og:image" not in client.get("/names/кава.test/").text
    for name in ["secret.test", "кава.test"]:
        assert client.get(f"/names/{name}/preview.png").status_code == 404


def test_a_tile_follows_its_name_and_its_readers_language_at_once(shop, client):
    shop.list()
    assert "€1,500" in words(client.get("/"))
    Domain.objects.update(price_minor=99_950, description=MARKUP)
    assert f"{MARKUP} €999.50" in words(client.get("/"))
    assert "999,50 €" in words(client.get("/?lang=de"))
