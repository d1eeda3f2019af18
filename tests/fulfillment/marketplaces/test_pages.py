import csv
from io import BytesIO
from pathlib import Path

import pytest
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile

from catalog.models import Domain
from config.doctor import services
from fulfillment.marketplaces import files
from fulfillment.marketplaces.models import Listing, Marketplace
from sandbox.marketplaces import credentials
from tests.fulfillment.marketplaces.stories import connect, list_at, list_by_file, watch
from tests.payments.wires import wire_order
from tests.support.forms import form_on
from tests.support.shop import NAME

LIST, DOMAINS = "/admin/marketplaces/marketplace/", "/admin/catalog/domain/"
PORTFOLIOS = Path(__file__).parents[2] / "catalog" / "portfolios"


@pytest.fixture
def owner(shop, client):
    client.force_login(shop.staff())
    return client


def test_connecting_reads_the_list_and_never_shows_the_secret(shop, owner, markets, key):
    shop.list()
    markets.add(key, NAME)
    form_on(owner.get(f"{LIST}add/?kind={key}"), "carried").send(**credentials(key))
    shop.drain()
    marketplace = Marketplace.objects.get()
    assert Listing.objects.get().marketplace == marketplace
    listing = owner.get(LIST).text
    assert all(words in listing for words in ("1 name", "Read its list now", "Compare prices"))
    page = owner.get(f"{LIST}{marketplace.pk}/change/")
    assert "seller-secret" not in page.text + marketplace.encrypted_credentials
    form_on(page, "carried").send()
    assert Marketplace.objects.get().credentials == credentials(key)


def test_domains_shows_and_filters_by_marketplace(shop, owner):
    marketplace = list_at(shop, "afternic")
    shop.list("lonely.example")
    for value, names in ((marketplace.pk, [NAME]), ("none", ["lonely.example"]), ("9" * 30, [])):
        assert [
            each.name for each in owner.get(f"{DOMAINS}?elsewhere={value}").context["cl"].result_list
        ] == names
    shop.paid_order()
    assert "Afternic: taken off" in owner.get(DOMAINS).text
    assert (
        "Afternic: taken off ($2,000.00)"
        in owner.get(f"{DOMAINS}{Listing.objects.get().domain_id}/change/").text
    )


def test_prices_follow_only_after_the_seller_has_seen_the_preview(shop, owner, markets, key):
    address = f"{LIST}{list_at(shop, key, price=1500_00, currency='USD').pk}/prices/"
    watch(shop)
    stale = form_on(owner.get(address), "shown")
    Domain.objects.update(price_minor=1400_00)
    assert "the prices have moved" in stale.send().text
    watch(shop)
    assert markets[key][NAME].price == 2000_00

    preview = owner.get(address)
    assert "<td>$2,000.00</td><td>$1,400.00</td>" in preview.text
    form_on(preview, "shown").send()
    watch(shop)
    assert markets[key][NAME].price == 1400_00


@pytest.mark.parametrize(
    ("price", "currency", "why"),
    [
        (1500_00, "EUR", "converts nothing"),
        (1500_50, "USD", "only whole amounts"),
        (800_00, "USD", "below the floor"),
        (1500_00, "USD", "did not take this price"),
    ],
)
def test_a_price_that_cannot_go_as_it_is_stays_and_says_why(shop, owner, markets, price, currency, why):
    marketplace = list_at(shop, "afternic", price=price, currency=currency)
    Marketplace.objects.update(prices_in_step=True)
    if "did not" in why:
        markets.state.deaf.add("afternic")
    watch(shop)
    assert markets["afternic"][NAME].price == 2000_00
    assert why in owner.get(f"{LIST}{marketplace.pk}/prices/").text


@pytest.mark.parametrize(
    "file", ["afternic-old.csv", "afternic-upload-v3.csv", "dan-template.csv", "sedo-export.csv"]
)
def test_marketplaces_own_files_give_their_names(file):
    names, unreadable = files.read_names(BytesIO((PORTFOLIOS / file).read_bytes()))
    assert names & {"blueharbor.example", "xn--strae-oqa.example"}
    assert unreadable == []


def test_a_file_forgets_only_the_names_that_the_seller_has_seen_and_given_up(shop, owner):
    address = f"{DOMAINS}import/listings/{list_by_file(shop).pk}/"
    shop.list("other.example")

    def send(rows):
        file = SimpleUploadedFile("list.csv", f"Domain,Price\n{rows}".encode())
        return owner.post(address, {"file": file}, follow=True)

    def known():
        return set(Listing.objects.values_list("domain__name", flat=True))

    assert "errorlist" in send("").text
    cut_short = send("other.example,5\nstranger.example,5\nharbor example,5\n")
    assert all(words in cut_short.text for words in ("in these rows: 4.", "Forget 1 listing", NAME))
    preview = send(f"{NAME},5\n")
    assert "Nothing was forgotten" in form_on(cut_short, "shown").send().text
    assert known() == {NAME, "other.example"}
    for _click in range(2):
        form_on(preview, "shown").send()
        assert known() == {NAME}
    assert "Forget" not in send(f"{NAME},5\n").text
    assert set(Domain.objects.values_list("price_minor", flat=True)) == {150_000}


def test_domains_gives_a_registrar_its_own_name(shop, owner):
    shop.list(registrar="namecom")
    assert "Name.com" in owner.get(DOMAINS).text


def test_doctor_tries_each_marketplace_and_none_in_test_mode(shop, markets, settings):
    def findings():
        return [(each.level, each.found) for each in services.marketplaces()]

    for key in ("afternic", "sedo"):
        connect(key)
    markets.state.revoked.add("afternic")
    (level, found), sedo = findings()
    assert (level, sedo) == ("FAILED", ("ok", "Sedo answers."))
    assert found.startswith("Afternic: The marketplace answered 401.")
    settings.STAND_IN_URL = ""
    assert [level for level, _ in findings()] == ["warning"]


def test_the_upload_files_convert_nothing_and_leave_out_what_is_promised(shop, owner):
    wire_order(shop)
    limits = {"floor_minor": 1800_00, "min_offer_minor": 500_00, "offer_currency": "USD"}
    shop.list("dollars.example", 2400_00, "USD", **limits)
    shop.list("euros.example", 150_00, "EUR")
    shop.list("francs.example", 900_00, "CHF")
    shop.list("private.example", status="unlisted")

    def rows(layout):
        content = b"".join(owner.get(f"{LIST}files/?layout={layout}").streaming_content)
        return list(csv.reader(content.decode().splitlines()))

    header, *afternic = rows("afternic")
    assert ",".join(header) == (PORTFOLIOS / "afternic-upload-v3.csv").read_text().splitlines()[0]
    assert [row[:4] for row in afternic] == [
        ["dollars.example", "2400", "1800", "500"],
        ["euros.example", "", "", ""],
        ["francs.example", "", "", ""],
    ]
    assert rows("sedo")[1:] == [
        ["dollars.example", "BUY_NOW", "yes", "2400.00", "500.00", "USD", ""],
        ["euros.example", "MAKE_OFFER", "yes", "150.00", "", "EUR", ""],
    ]
    page = owner.get(f"{LIST}files/")
    assert "Do not choose Replace" in page.text
    assert page.context["counts"] == {"names": 3, "blank_at_afternic": 2, "not_at_sedo": 1}


def test_a_marketplace_is_not_deleted_while_it_is_owed_a_listing(shop, owner):
    address = f"{LIST}{list_at(shop, 'afternic').pk}/delete/"
    order = shop.paid_order()
    assert "is being sold here" in owner.post(address, {"post": "yes"}).text
    shop.finish_by_code(order)
    owner.post(address, {"post": "yes"})
    assert not Marketplace.objects.exists()


def test_staff_without_the_permission_change_nothing(shop, client):
    marketplace, user = list_at(shop, "afternic"), shop.staff()
    user.is_superuser = False
    user.save()
    client.force_login(user)
    pages = [
        f"{marketplace.pk}/read/",
        f"{marketplace.pk}/prices/",
        f"{marketplace.pk}/left-out/",
        "files/",
        "add/",
    ]
    addresses = [*(LIST + page for page in pages), f"{DOMAINS}import/listings/{marketplace.pk}/"]
    assert {client.post(address).status_code for address in addresses} == {403}


def test_staff_who_may_not_see_floors_get_no_file_that_holds_them(shop, client):
    user = shop.staff()
    user.is_superuser = False
    user.save()
    user.groups.set(Group.objects.filter(name__in=["Support", "Finance"]))
    client.force_login(user)
    assert client.get(f"{LIST}files/?layout=afternic").status_code == 403
