"""However a file says that a name is not for sale, it does not go on sale."""

import json

import pytest
from django.core.management import CommandError

from catalog.models import Domain
from tests.catalog.files import imported, listed, outcomes, plan_for, run, xlsx

pytestmark = pytest.mark.django_db


def statuses():
    return dict(Domain.objects.values_list("name", "status"))


def status_of(word, heading="status", **options):
    [line] = plan_for(f"domain;{heading}\nharbor.example;{word}", **options).lines
    return "skipped" if line.outcome == "skipped" else line.after.status


@pytest.mark.parametrize(
    ("heading", "off", "on"),
    [
        ("for_sale", "false", "true"),
        ("For Sale?", "No", "Yes"),
        ("isForSale", "0", "1"),
        ("is_active", "f", "t"),
        ("For sale (Y/N)", "N", "Y"),
        ("listed", "0.0", "1.0"),
        ("Visible", "off", "on"),
        ("published", "❌", "✔️"),
        ("available", "sold out", "available"),
        ("In stock", "no", "yes"),
        ("hidden", "Y", "N"),
        ("hidden", "x", ""),
        ("Not for sale", "TRUE", "FALSE"),
        ("unlisted", "yes", "no"),
        ("Sold date", "2026-01-02", "0000-00-00"),
        ("Listing status", "Not listed", "Listed"),
        ("En venta", "no", "Sí"),
        ("Zu verkaufen", "FALSCH", "WAHR"),
        ("À vendre", "non", "oui"),
        ("In vendita", "no", "sì"),
        ("Te koop", "nee", "ja"),
        ("Na sprzedaż", "nie", "tak"),
        ("Продається", "Ні", "Так"),
        ("В продаже", "нет", "да"),
        ("Не продається", "так", "ні"),
        ("price", "Not for sale", "€5"),
        ("Price Option", "Not for sale", "Buy Now"),
    ],
)
def test_a_column_takes_new_and_listed_names_off_sale(heading, off, on):
    listed("old.example")
    imported(f"domain;{heading}\nold.example;{off}\nnew.example;{off}\non.example;{on}")
    expected = "sold" if off.startswith("sold") else "unlisted"
    assert statuses() == {"old.example": expected, "new.example": expected, "on.example": "listed"}


def test_a_name_that_is_not_for_sale_keeps_its_price():
    imported("domain,price,for_sale\nkeep.example,5000,false", currency="USD")
    assert Domain.objects.values_list("status", "price_minor").get() == ("unlisted", 500000)


def test_a_spreadsheets_own_yes_and_no_are_read():
    imported(xlsx([["Domain", "For sale", "Sold"], ["a.example", False, 0], ["b.example", True, 1]]))
    assert statuses() == {"a.example": "unlisted", "b.example": "sold"}


@pytest.mark.parametrize("heading", ["for sale", "active", "sold", "status"])
@pytest.mark.parametrize("word", ["maybe", "x", "2", "-1", "?", "#REF!"])
def test_an_unknown_word_is_asked_about(heading, word):
    assert status_of(word, heading) == "skipped"
    assert status_of(word, heading, statuses={word.upper(): "listed"}) == "listed"


def test_a_blank_under_for_sale_puts_nothing_on_sale_and_takes_nothing_off():
    listed("old.example")
    imported("domain,for sale\nold.example,\nnew.example")
    assert statuses() == {"old.example": "listed", "new.example": "unlisted"}


@pytest.mark.parametrize(
    ("heading", "word", "status"),
    [
        ("for sale", "yes", "listed"),
        ("status", "listed", "listed"),
        ("status", "FOR_SALE", "unlisted"),
        ("active", "yes", "unlisted"),
        ("hidden", "no", "unlisted"),
        ("sold", "no", "unlisted"),
    ],
)
def test_only_the_sellers_own_yes_lists_a_name_again(heading, word, status):
    listed(status="unlisted")
    imported(f"domain,{heading}\nharbor.example,{word}")
    assert statuses() == {"harbor.example": status}


@pytest.mark.parametrize(
    "cells", ["listed;yes;no;Active", "Expired;yes;yes;", "Active;no;yes;", "listed;yes;yes;Not for sale"]
)
def test_one_no_outweighs_every_yes(cells):
    assert status_of(cells, "status;for sale;visible;sale status") == "unlisted"


def test_a_y_under_hidden_in_our_own_export_unlists():
    listed()
    header, row = run("export_domains").splitlines()
    cells = dict(zip(header.split(","), row.split(","), strict=True))
    cells |= {"status_reason": "expiring", "hold": "paid"}
    assert outcomes(imported(f"{','.join(cells)}\n{','.join(cells.values())}")) == ["unchanged"]
    imported(f"{','.join(cells)}\n{','.join((cells | {'hidden': 'Y'}).values())}")
    assert statuses() == {"harbor.example": "unlisted"}


@pytest.mark.parametrize(
    ("status", "words"),
    [
        ("listed", "FOR_SALE|PREMIUM|for-sale|onSale|Available|unsold|En venta|Активний|ACTIVE|PARKED|yes"),
        ("listed", "clientDeleteProhibited|CLIENT_TRANSFER_PROHIBITED|ok, clientUpdateProhibited"),
        ("listed", "clientTransferProhibited https://icann.org/epp#clientTransferProhibited"),
        ("unlisted", "NOT_FOR_SALE|Draft|No disponible|nicht verfügbar|Не продается|Reserved|false|Expiré"),
        ("unlisted", "onSaleStopped|saleProcessing|leaseActive|hosted|grace1|PENDING_DNS_ACTIVE|Abgelaufen"),
        ("unlisted", "clientTransferProhibited clientHold|LOCKED_REGISTRAR|PARKED_AND_HELD|Sale pending"),
        ("sold", "SOLD|Vendido|verkauft|Продано"),
        ("skipped", "Lent|not locked|S|1|0|Sold?? ask Sam"),
    ],
)
def test_status_words_are_read(status, words):
    assert {word: status_of(word) for word in words.split("|")} == dict.fromkeys(words.split("|"), status)


def test_every_status_in_the_registrars_published_schemas_is_known(reference_dir):
    def published(file, *path):
        found = json.loads((reference_dir / "registrars" / file).read_text())
        for key in path:
            found = found[key]
        return found["enum"]

    godaddy = "godaddy/swagger-subset.json", "definitions", "DomainDetailV2", "properties"
    spaceship = "spaceship/openapi-subset.json", "components", "schemas"
    words = [
        *published(*godaddy, "status"),
        *published(*godaddy, "registryStatusCodes", "items"),
        *published(*spaceship, "SellerHubDomainStatus"),
        *published(*spaceship, "DomainLifecycleStatus"),
        *published("dnsimple/openapi-subset.json", "components", "schemas", "Domain", "properties", "state"),
    ]
    assert [word for word in words if status_of(word) == "skipped"] == []


def test_the_command_names_unknown_words_and_takes_their_meanings(tmp_path):
    file = tmp_path / "names.csv"
    file.write_text("domain,status\na.example,On loan\nb.example,Gone\nc.example,Premium")
    output = run("import_domains", file, "--dry-run")
    assert "Unknown words: “On loan”, “Gone”." in output and "--status WORD=" in output
    meanings = ["--status", "ON_LOAN=unchanged", "--status", "gone=sold", "--status", "premium=unlisted"]
    run("import_domains", file, *meanings)
    assert statuses() == {"a.example": "listed", "b.example": "sold", "c.example": "unlisted"}
    with pytest.raises(CommandError, match="one of: listed, unlisted, sold, unchanged"):
        run("import_domains", file, "--status", "gone=away")


def test_a_marketplaces_own_listing_status_is_not_the_shops():
    assert status_of("Not listed;", "ListingStatus;Cashparking") == "listed"
    assert status_of("Not listed;On", "Listing status;Auto-renew") == "unlisted"
