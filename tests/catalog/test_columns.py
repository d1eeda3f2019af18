"""Headings in other languages, and the seller's own word on what a column holds."""

import zlib
from datetime import date

import pytest
from django.core.management import CommandError

from catalog.models import Domain
from catalog.portfolio.columns import ColumnError
from tests.catalog.files import imported, outcomes, plan_for, prices, run, xlsx

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    "header",
    [
        "Dominio;Precio;Caducidad",
        "Nombre de dominio;Precio en euros;Fecha de expiracion",
        "Domäne;Preis (EUR);Gültig bis",
        "Nom de domaine;Prix €;Date d’expiration",
        "Dominio;Prezzo;Scadenza",
        "Domínio;Preço;Vencimento",
        "Domeinnaam;Prijs;Vervaldatum",
        "Domena;Cena;Data wygaśnięcia",
        "Доменне ім’я;Ціна, євро;Термін дії",
        "ДОМЕН;ЦЕНА;ДАТА ОКОНЧАНИЯ",
    ],
)
def test_headings_are_read_in_other_languages(header):
    imported(f"{header}\nharbor.example;2.400,50;13.04.2030", currency="EUR")
    assert Domain.objects.values_list("price_minor", "expires_on").get() == (240050, date(2030, 4, 13))


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("Web;Wunsch\nharbor.example;2400", {"web": "domain", "WUNSCH": "price"}),
        ("Domains\nWeb,Wunsch\nharbor.example,2400", {"1": "domain", "2": "price"}),
        ("harbor.example,s3cret,2400", {"1": "domain", "3": "price"}),
        ("2400|harbor.example", {"2": "domain", "1": "price"}),
        ("Nombre;Web;Precio\nSam;harbor.example;2400", {"Web": "domain"}),
        ("domain,price usd,price eur\nharbor.example,1,2400", {"price eur": "price"}),
        ("domain,price $,price €\nharbor.example,1,2400", {"price $": "ignore"}),
        ("Domain,Price,Buy Now\nharbor.example,2400,1", {"Price": "price"}),
        (xlsx([[None, "Web", "Ask"], [None, "harbor.example", 2400]]), {"2": "domain", "3": "price"}),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_file_that_is_not_understood_asks_for_its_columns(content, columns):
    with pytest.raises(ColumnError):
        plan_for(content, currency="EUR")
    assert outcomes(imported(content, currency="EUR", columns=columns)) == ["added"]
    assert prices() == {"harbor.example": "€2,400.00"}


def test_a_known_column_can_be_ignored_or_replaced():
    content = "domain;price;ask;description;status\nharbor.example;10;2400;private;Lent"
    imported(content, currency="EUR", columns={"ask": "price", "4": "ignore", "status": "ignore"})
    assert Domain.objects.values_list("price_minor", "description").get() == (240000, "")


@pytest.mark.parametrize("heading", ["Цена, руб", "Price (RUB)", "Цена ₽"])
def test_a_chosen_column_in_a_currency_that_the_shop_lacks_is_not_read_as_the_default(heading):
    [line] = plan_for(f"domain;{heading}\nharbor.example;40000", currency="USD", columns={"2": "price"}).lines
    assert "not a supported currency" in line.reason


@pytest.mark.parametrize("heading", ["Auth code", "EPP", "authInfo", "Transfer code"])
def test_a_column_of_auth_codes_cannot_be_chosen(heading):
    with pytest.raises(ColumnError, match="secret codes"):
        plan_for(f"domain,{heading}\nharbor.example,s3cret", columns={"2": "description"})


@pytest.mark.parametrize("first", ["harbor.example", "mistyped"])
def test_the_first_row_of_a_file_without_headings_is_not_stored_as_its_headings(first):
    plan = plan_for(f"{first},s3cret,2400\nquay.example,s3cret,900", columns={"1": "domain"})
    assert len(plan.lines) == 2
    assert b"s3cret" not in zlib.decompress(plan.dump())


def test_the_command_lists_the_columns_and_takes_choices(tmp_path):
    file = tmp_path / "names.csv"
    file.write_text("Web;a=b\nharbor.example;€5")
    with pytest.raises(CommandError, match=r"--column 1=domain.* 1 Web, 2 a=b\."):
        run("import_domains", file)
    with pytest.raises(CommandError, match="no column “Wbe”"):
        run("import_domains", file, "--column", "Wbe=domain")
    with pytest.raises(CommandError, match="one of: domain, price"):
        run("import_domains", file, "--column", "Web=valuation")
    run("import_domains", file, "--column", "Web=domain", "--column", "a=b=price")
    assert prices() == {"harbor.example": "€5.00"}
