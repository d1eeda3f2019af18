import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.models import DiscountCode, Domain, RegistrarAccount
from catalog.portfolio.apply import StalePlan, apply_plan
from orders.models import Order
from orders.sealing import OrderRequest, place_order
from tests.catalog.files import imported, listed, outcomes, plan_for, prices
from tests.support.forms import form_on

DOMAINS = "/admin/catalog/domain/"
DISCOUNTS = "/admin/catalog/discountcode/"


@pytest.fixture
def order(django_user_model):
    buyer = django_user_model.objects.create_user("buyer", "buyer@example.com")
    return lambda name, code="": place_order(buyer, OrderRequest(name, code), idempotency_key=name)


def confirmation(client, action, query="", **answers):
    """Select all, choose the action, and give what its confirmation page would send."""
    chosen = {"action": action, "select_across": "1", "_selected_action": "0", "index": "0"}
    page = client.post(DOMAINS + query, chosen).text
    return dict(re.findall(r'<input type="hidden" name="(\w+)" value="(.*?)">', page)) | answers


def act(client, action, query="", **answers):
    return client.post(DOMAINS + query, confirmation(client, action, query, **answers), follow=True)


def edit(client, domain, **fields):
    return form_on(client.get(f"{DOMAINS}{domain.pk}/change/"), "price").send(**fields)


def statuses():
    return list(Domain.objects.order_by("pk").values_list("status", flat=True))


def test_a_name_is_added_with_its_price_typed_as_a_decimal(admin_client):
    fields = {"name": "Straße.example", "price": "2400.50", "currency": "EUR", "status": "listed"}
    admin_client.post(DOMAINS + "add/", fields)
    assert prices() == {"straße.example": "€2,400.50"}
    assert 'value="2400.50"' in admin_client.get(f"{DOMAINS}{Domain.objects.get().pk}/change/").text
    assert "already exists" in admin_client.post(DOMAINS + "add/", fields).text


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [
        ({"price": "1.500"}, "ambiguous"),
        ({"price": "0"}, "more than zero"),
        ({"currency": ""}, "no currency"),
        ({"name": "co.uk"}, "an ending, not a name"),
    ],
)
def test_a_mistake_in_the_form_is_explained(admin_client, mistake, reason):
    fields = {"name": "harbor.example", "price": "5", "currency": "EUR", "status": "listed"}
    assert reason in admin_client.post(DOMAINS + "add/", fields | mistake).text
    assert prices() == {}


@pytest.mark.parametrize("status", ["sold", "withheld"])
def test_relisting_a_sold_or_withheld_name_takes_a_confirmation(admin_client, status):
    domain = listed(status=status)
    assert "confirm that it is yours" in edit(admin_client, domain, status="listed").text
    assert statuses() == [status]
    edit(admin_client, domain, status="listed", still_mine="on")
    assert statuses() == ["listed"]


def test_a_name_that_the_shop_sold_cannot_be_relisted_at_all(admin_client, shop):
    domain = shop.finish_by_code(shop.paid_order()).domain
    assert "so it stays sold" in edit(admin_client, domain, status="listed", still_mine="on").text


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ("list", ["listed", "listed", "withheld", "sold", "listed", "listed"]),
        ("unlist", ["unlisted", "unlisted", "withheld", "sold", "unlisted", "unlisted"]),
        ("mark_sold", ["sold", "sold", "sold", "sold", "sold", "listed"]),
        ("remove", ["withheld", "sold", "listed", "listed"]),
    ],
)
def test_a_bulk_action_leaves_alone_what_it_must(admin_client, order, action, expected):
    for status in Domain.Status.values:
        listed(f"{status}.example", status=status)
    order(listed("ordered.example").name)
    Order.objects.filter(pk=order(listed("on-its-way.example").name).pk).update(in_hand_over=True)
    assert "Left as they were" in act(admin_client, action).text
    assert statuses() == expected


@pytest.mark.parametrize(
    ("answers", "euros", "yen"),
    [
        ({"percent": "-10"}, "€90.00", "¥1,350"),
        ({"price": "50", "currency": "USD"}, "$50.00", "$50.00"),
        ({"on_request": "on"}, None, None),
        ({}, "€99.99", "¥1,500"),
        ({"percent": "5", "on_request": "on"}, "€99.99", "¥1,500"),
    ],
)
def test_repricing_changes_the_unsold_names_that_were_found(admin_client, answers, euros, yen):
    listed("a-shop.example", 9999)
    listed("b-shop.example", 1500, "JPY")
    listed("c-shop.example", 100, status="sold")
    listed("other.example", 100)
    act(admin_client, "reprice", "?q=shop", **answers)
    untouched = {"c-shop.example": "€1.00", "other.example": "€1.00"}
    assert prices() == {"a-shop.example": euros, "b-shop.example": yen, **untouched}


def test_a_second_click_does_not_reprice_twice(admin_client):
    listed(price_minor=10000)
    confirmed = confirmation(admin_client, "reprice", percent="-10")
    assert prices() == {"harbor.example": "€100.00"}
    admin_client.post(DOMAINS, confirmed)
    admin_client.post(DOMAINS, confirmed)
    assert prices() == {"harbor.example": "€90.00"}


def test_the_selection_can_be_exported(admin_client):
    listed("other.example")
    response = admin_client.post(DOMAINS, {"action": "export", "_selected_action": listed().pk, "index": "0"})
    assert response.getvalue().splitlines()[1:] == [
        b"harbor.example,2400.00,EUR,listed,,,,,,,,,,,N,,,,,,,,,,,"
    ]


def test_a_name_that_was_ordered_cannot_be_deleted(admin_client, order):
    domain = order(listed().name).domain
    assert admin_client.post(f"{DOMAINS}{domain.pk}/delete/", {"post": "yes"}).status_code == 403


def test_an_import_does_not_touch_a_paid_order_or_its_hand_over(shop):
    shop.list(price=240000)
    planned_before = plan_for("domain,status\nharbor.example,sold")
    placed = shop.paid_order()
    with pytest.raises(StalePlan):
        apply_plan(planned_before, "import")
    assert outcomes(imported("domain,status\nharbor.example,sold")) == ["skipped"]
    assert outcomes(imported("domain,price\nharbor.example,€5")) == ["changed"]
    assert type(placed).objects.values_list("amount_minor", "holds_name").get() == (240000, True)


def test_the_list_takes_as_many_queries_for_many_names_as_for_one(admin_client):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert admin_client.get(DOMAINS + "?priced=EUR&ending=example").status_code == 200
        return len(captured)

    account = RegistrarAccount.objects.create(name="main", registrar="namecom")
    listed(account=account)
    queries()
    for_one = queries()
    imported("domain,price\n" + "".join(f"n{n}.example,€5\n" for n in range(60)), account="main")
    assert queries() == for_one


def test_a_discount_code_is_typed_freely_and_shows_its_uses(admin_client, order):
    fields = {"code": "spring", "amount_off": "49.50", "currency": "EUR", "max_uses": "3", "active": "on"}
    admin_client.post(DISCOUNTS + "add/", fields)
    assert order(listed().name, "Spring").discount_minor == 4950
    assert "1 of 3" in admin_client.get(DISCOUNTS).text
    assert "already exists" in admin_client.post(DISCOUNTS + "add/", fields).text


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({}, "either a percentage or an amount"),
        ({"percent_off": "5", "amount_off": "€5"}, "either a percentage or an amount"),
        ({"percent_off": "100"}, "less than or equal to 99"),
        (
            {"percent_off": "5", "starts_at_0": "2027-02-01", "ends_at_0": "2027-01-01"},
            "must come after the start",
        ),
    ],
)
def test_a_malformed_discount_code_is_explained(admin_client, fields, reason):
    times = {"starts_at_1": "00:00", "ends_at_1": "00:00"} if "ends_at_0" in fields else {}
    assert reason in admin_client.post(DISCOUNTS + "add/", {"code": "x", **fields, **times}).text
    assert not DiscountCode.objects.exists()


def test_a_name_that_was_asked_about_or_offered_is_not_deleted(admin_client):
    domain, offered = listed(), listed("offered.example")
    domain.enquiries.create(email="lead@example.com", message="Would you take 2000?")
    agreed = {"name": offered.name, "agreed_price": "2000", "currency": "EUR", "days": 7}
    admin_client.post("/admin/orders/privatelink/add/", agreed)
    act(admin_client, "remove")
    assert len(statuses()) == 2
    assert admin_client.post(f"{DOMAINS}{domain.pk}/delete/", {"post": "yes"}).status_code == 403
    assert domain.enquiries.count() == 1


def test_a_filter_with_very_many_matches_is_counted_as_the_reader_pages_on(admin_client):
    names = (f"n{number:05}.example" for number in range(10_500))
    Domain.objects.bulk_create(
        Domain(name=name, display_name=name, ending="example", length=6) for name in names
    )
    connection.cursor().execute("ANALYZE catalog_domain")

    def counted(query):
        return admin_client.get(f"{DOMAINS}?{query}").context["cl"].result_count

    assert [counted(query) for query in ("", "ending=example", "ending=example&p=50")] == [10_000, 1000, 2000]
    assert "n01000.example" in admin_client.get(f"{DOMAINS}?ending=example&p=51").text
