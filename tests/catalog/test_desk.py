"""The list of names as a seller works in it."""

import re
from datetime import date, timedelta
from html import unescape

import pytest
from django.contrib.auth.models import Group
from django.utils import timezone

from catalog.models import Domain, RegistrarAccount
from catalog.states import State
from core.money import Money
from tests.catalog.files import listed, prices
from tests.catalog.test_admin import DOMAINS, act, edit
from tests.support.forms import form_on, forms_on
from tests.support.threads import at_once

LIMITS = {"min_offer_minor": 500_00, "floor_minor": 1800_00, "offer_currency": "EUR"}


def names_on(page):
    return [domain.name.partition(".")[0] for domain in page.context["cl"].result_list]


def prices_form(client, query=""):
    page = client.get(DOMAINS + query)
    form = next(form for form in forms_on(page) if "prices/" in form.action)
    form.fields |= dict(re.findall(r'<input form="prices" type="\w+" name="(.*?)" value="(.*?)"', page.text))
    return form


def price_of(domain, typed):
    return {f"price-{domain.pk}": typed}


def test_each_name_shows_its_real_state_and_is_found_by_it(admin_client, shop):
    for name in ("for-sale", "reserved", "paid"):
        shop.list(f"{name}.example")
    reserved, paid = shop.order("reserved.example"), shop.paid_order("paid.example")
    listed("unlisted.example", status="unlisted")
    listed("sold.example", status="sold", status_reason="sold_elsewhere")
    listed("withheld.example", status="withheld", status_reason="not_in_account")
    listed("withheld-by-date.example", expires_on=timezone.localdate() + timedelta(1))
    live = RegistrarAccount.objects.create(name="live", registrar="namecom", live=True)
    listed("withheld-by-mode.example", account=live)
    everything = names_on(page := admin_client.get(DOMAINS))
    for state in State:
        found = admin_client.get(DOMAINS, {"state": state})
        assert names_on(found) == [name for name in everything if name.startswith(state.replace("_", "-"))]
        assert set(re.findall(r'catalog-state (\w+)"', found.text)) == {state}
    assert "does not hold it" in page.text and "Renew it" in page.text and "not both live" in page.text
    for order in (reserved, paid):
        assert f'<a href="/admin/orders/order/{order.pk}/">{order.number}</a>' in page.text


@pytest.mark.parametrize(
    ("term", "found"),
    [
        ("arb", ["harbor"]),
        ("daddy", ["harbor"]),
        ("Name.com", ["meadow"]),
        ("main", ["meadow"]),
        (".com", []),
    ],
)
def test_a_search_finds_part_of_a_name_or_of_a_registrar(admin_client, term, found):
    listed(registrar="GoDaddy.com, LLC")
    listed("meadow.example", account=RegistrarAccount.objects.create(name="main", registrar="namecom"))
    assert names_on(admin_client.get(DOMAINS, {"q": term})) == found


@pytest.mark.parametrize(
    ("typed", "price"),
    [("3000", "€3,000.00"), ("1.500,50", "€1,500.50"), ("£2 000", "£2,000.00"), ("", None)],
)
def test_a_price_is_typed_into_the_list_which_keeps_its_filter(admin_client, typed, price):
    domain, _other = listed(), listed("other.example")
    form = prices_form(admin_client, "?state=for_sale")
    answers = [form.send(**price_of(domain, typed)) for _click in range(2)]
    assert prices() == {"harbor.example": price, "other.example": "€2,400.00"}
    assert all("Saved. harbor.example: €2,400.00 →" in answer.text for answer in answers)
    assert answers[0].redirect_chain == [(DOMAINS + "?state=for_sale", 302)]
    assert domain.changes.get().actor == "staff admin"


@pytest.mark.parametrize(
    ("typed", "reason"),
    [("1.500", "ambiguous"), ("0", "more than zero"), ("900", "cannot be above"), ("9000 USD", "a currency")],
)
def test_a_bad_price_comes_back_with_all_that_was_typed(admin_client, typed, reason):
    domain, other = listed(**LIMITS), listed("other.example")
    refused = prices_form(admin_client).send(**price_of(domain, typed), **price_of(other, "77"))
    assert reason in refused.text and set(prices().values()) == {"€2,400.00"}
    form_on(refused, typed).send(**price_of(domain, "2000"))
    assert prices() == {"harbor.example": "€2,000.00", "other.example": "€77.00"}


def test_an_old_list_leaves_other_prices_alone_and_asks_before_it_replaces_one(admin_client):
    domain, _other = listed(), listed("other.example")
    old = prices_form(admin_client)
    Domain.objects.update(price_minor=5000_00)
    refused = old.send(**price_of(domain, "3000"))
    assert "became €5,000.00" in refused.text and set(prices().values()) == {"€5,000.00"}
    form_on(refused, "3000").send()
    assert prices() == {"harbor.example": "€3,000.00", "other.example": "€5,000.00"}


def test_a_name_sold_meanwhile_does_not_keep_the_other_prices_from_being_saved(admin_client):
    domain, other = listed(), listed("other.example")
    old = prices_form(admin_client)
    Domain.objects.filter(pk=domain.pk).update(status="sold")
    answer = old.send(**price_of(domain, "1"), **price_of(other, "2"))
    assert "sold or deleted" in answer.text
    assert prices() == {"harbor.example": "€2,400.00", "other.example": "€2.00"}


@pytest.mark.django_db(transaction=True)
def test_of_two_prices_saved_at_once_one_is_saved(admin_client):
    domain = listed()
    one, other = prices_form(admin_client), prices_form(admin_client)
    answers = at_once(
        lambda: one.send(False, **price_of(domain, "1")), lambda: other.send(False, **price_of(domain, "2"))
    )
    assert sorted(answer.status_code for answer in answers) == [200, 302]
    assert domain.changes.count() == 1


def test_staff_who_may_only_look_see_no_floor_or_cost_and_cannot_save_a_price(client, django_user_model):
    domain = listed(**LIMITS, cost_minor=1377_00, cost_currency="EUR")
    clerk = django_user_model.objects.create_user("clerk", is_staff=True)
    clerk.groups.add(Group.objects.get(name="Support"))
    client.force_login(clerk)
    assert 'form="prices"' not in client.get(DOMAINS).text
    export = client.post(DOMAINS, {"action": "export", "_selected_action": domain.pk})
    pages = [client.get(DOMAINS).text, client.get(f"{DOMAINS}{domain.pk}/change/").text]
    for shown in (*pages, export.getvalue().decode()):
        assert "500.00" in shown and "800.00" not in shown and "377.00" not in shown
    assert client.get(DOMAINS + "?floor_minor__gt=100000").status_code == 400
    assert client.post(DOMAINS + "prices/", price_of(domain, "2000")).status_code == 403


def test_a_names_page_sets_its_limits_categories_and_cost(admin_client):
    domain = listed()
    typed = {"min_offer": "500", "categories": "travel, AI", "cost": "US$0.10", "bought_on": "2020-01-02"}
    refused = edit(admin_client, domain, floor="3000", featured="on", **typed)
    assert list(refused.context["adminform"].form.errors) == ["floor"]
    form_on(refused, "price").send(floor="1 800")
    domain.refresh_from_db()
    assert (domain.min_offer_minor, domain.floor_minor, domain.featured) == (500_00, 1800_00, True)
    assert (domain.categories, domain.cost) == (["Travel", "AI"], Money(10, "USD"))


def test_a_sale_elsewhere_is_recorded_on_the_names_page_corrected_and_undone(admin_client):
    domain = listed()
    assert "must be Sold" in edit(admin_client, domain, sale_price="3000").text
    edit(admin_client, domain, status="sold", sale_price="3000", commission="15%", venue="Sedo")
    edit(admin_client, domain, venue="Afternic")
    assert "Afternic for €3,000.00" in admin_client.get(DOMAINS).text
    assert Domain.objects.values_list("commission_minor", "sold_on").get() == (450_00, timezone.localdate())
    edit(admin_client, domain, status="listed", still_mine="on")
    assert Domain.objects.values_list("status", "sale_price_minor", "venue").get() == ("listed", None, "")


def test_a_sale_elsewhere_is_recorded_from_the_list(admin_client):
    listed(), listed("other.example")
    sale = {"sale_price": "3000 USD", "commission": "450", "venue": "Sedo"}
    assert "in the future" in act(admin_client, "mark_sold", sold_on="2999-01-01", **sale).text
    assert "done for 2 names" in act(admin_client, "mark_sold", sold_on="2024-05-06", **sale).text
    recorded = Domain.objects.values_list(
        "status", "sale_price_minor", "commission_minor", "venue", "sold_on"
    )
    assert list(recorded) == [("sold", 3000_00, 450_00, "Sedo", date(2024, 5, 6))] * 2


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ({"floor": "70%"}, ["€500 €1,680", "- €70", "- ¥1,050", "- -"]),
        ({"min_offer": "€200"}, ["€200 €1,800", "- -", "- -", "€200 -"]),
        ({"min_offer": "90%"}, ["€500 €1,800", "€90 -", "¥1,350 -", "- -"]),
        ({"no_floor": "on", "no_min_offer": "on"}, ["- -"] * 4),
        ({"floor": "101%"}, ["€500 €1,800", "- -", "- -", "- -"]),
    ],
)
def test_limits_are_set_in_bulk_where_they_fit(admin_client, answers, expected):
    (
        listed(**LIMITS),
        listed("cheap.example", 9999),
        listed("yen.example", 1500, "JPY"),
        listed("ask.test", None),
    )
    act(admin_client, "limit", **answers)
    found = [
        f"{d.min_offer or '-'} {d.floor or '-'}".replace(".00", "") for d in Domain.objects.order_by("pk")
    ]
    assert found == expected


@pytest.mark.parametrize("answers", [{"percent": "-50"}, {"price": "€1000"}, {"price": "9000 USD"}])
def test_repricing_leaves_a_name_whose_floor_it_would_cross(admin_client, answers):
    listed(**LIMITS), listed("other.example")
    assert "done for 1 name. Left as they were: 1" in act(admin_client, "reprice", **answers).text
    assert prices()["harbor.example"] == "€2,400.00"


def test_names_are_featured_and_filed_in_bulk(admin_client):
    listed(categories=["Ai", "Travel"]), listed("full.example", categories=list("ABCDE"))
    act(admin_client, "add_category", category="AI")
    act(admin_client, "remove_category", category="travel")
    act(admin_client, "feature", "?category=AI")
    found = Domain.objects.order_by("pk").values_list("categories", "featured")
    assert list(found) == [(["AI"], True), (list("ABCDE"), False)]


def test_no_public_page_or_answer_has_the_floor_or_the_cost(client, db):
    listed(floor_minor=777_00, offer_currency="EUR", cost_minor=333_00, cost_currency="EUR", featured=True)
    for address in ("/", "/names/harbor.example/", "/api/v1/domains/", "/api/v1/domains/harbor.example/"):
        page = unescape(client.get(address).text)
        assert "harbor" in page and not re.search(r"\b(777|333)(00)?\b", page)
