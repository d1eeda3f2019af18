import csv
import io
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.models import Domain, RegistrarAccount
from tests.catalog.files import imported, listed, outcomes, plan_for, run

pytestmark = pytest.mark.django_db


def everything():
    fields = [field.name for field in Domain._meta.fields if field.name not in {"id", "created_at"}]
    return list(Domain.objects.order_by("pk").values(*fields))


def test_the_export_starts_with_the_a_label_and_a_plain_price():
    listed("straße.example")
    header, row = run("export_domains").splitlines()
    assert header.startswith("domain,price,currency,status,")
    assert row.startswith("xn--strae-oqa.example,2400.00,EUR,listed,")


def test_an_export_carries_the_listings_whole_into_an_empty_shop():
    account = RegistrarAccount.objects.create(name="-main", registrar="namecom")
    listed(
        "straße.example", account=account, description='Two, "quoted"\r\nlines', expires_on=date(2028, 1, 2)
    )
    listed("yen.example", 1500, "JPY", status="unlisted", transfer_locked_until=date(2027, 3, 4))
    listed(
        "ask.example",
        None,
        status="withheld",
        status_reason="frozen",
        status_note="Left the account",
        registrar="Example, Inc.",
    )
    listed("quiet.example", status="withheld", status_reason="by_staff", hidden=True)
    sale = {"sale_price_minor": 3000_00, "commission_minor": 10, "sale_currency": "USD", "venue": "=Sedo"}
    listed("gone.example", status="sold", status_reason="sold_elsewhere", sold_on=date(2024, 3, 4), **sale)
    listed("offers.example", None, min_offer_minor=500, floor_minor=900, offer_currency="JPY", featured=True)
    listed("filed.example", categories=["+Plus", 'A "b" {c}', "AI"], floor_minor=900_00, offer_currency="EUR")
    listed("cheap.example", cost_minor=1, cost_currency="USD", bought_on=date(2020, 1, 2))
    before, exported = everything(), run("export_domains")
    assert set(outcomes(imported(exported))) == {"unchanged"}
    Domain.objects.all().delete()
    imported(exported)
    assert everything() == before


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("status", ["listed", "unlisted"])
def test_a_name_that_only_a_test_card_bought_is_for_sale_in_the_live_shop(shop, settings, status):
    shop.list("rehearsed.com")
    order = shop.paid_order("rehearsed.com")
    Domain.objects.update(status=status)
    shop.finish_by_code(order)
    exported = run("export_domains")
    assert outcomes(imported(exported)) == ["unchanged"]
    settings.LIVE = True
    [line] = plan_for(exported.replace("rehearsed.com", "in-the-new-shop.com")).lines
    settings.LIVE = False
    assert (line.after.status, line.after.status_note, line.after.hidden) == (status, "", False)


@settings(max_examples=40)
@given(st.text("=+-@'\",;\\\t\n a1é", max_size=6).map(str.strip))
def test_text_never_becomes_a_formula_and_comes_back_as_it_was(text):
    listed(description=text)
    exported = run("export_domains")
    Domain.objects.all().delete()
    imported(exported)
    description = Domain.objects.get().description
    Domain.objects.all().delete()
    assert description == text
    assert not next(csv.DictReader(io.StringIO(exported)))["description"].startswith(("=", "+", "-", "@"))
