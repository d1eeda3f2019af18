import pytest
from django.db import connection
from hypothesis import given, settings
from hypothesis import strategies as st

from orders.models import Order
from tests.storefront.api.callers import problem


@pytest.mark.parametrize("path", ["/api/", "/api/v2/orders/", "/api/v1/orders", "/api/v1/orders/%00/"])
@pytest.mark.parametrize("method", ["get", "post"])
def test_an_unknown_path_gets_the_one_error_format(visitor, method, path):
    assert problem(visitor.send(method, path)) == (404, "not_found")


@pytest.mark.parametrize("path", ["domains/", "orders/", "orders/DS-1/pay/", "payments/", "reports/money/"])
def test_a_wrong_method_is_refused_with_the_right_ones(visitor, path):
    refused = visitor.send("delete", path)
    assert problem(refused) == (405, "method_not_allowed")
    assert "OPTIONS" in refused["Allow"]


@pytest.mark.parametrize("path", ["schema/", "docs/"])
def test_the_documentation_refuses_in_the_same_format(visitor, path):
    assert problem(visitor.send("delete", path)) == (405, "method_not_allowed")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('{"domain": "' + "a" * 5_000_000 + '"}', (413, "too_large")),
        ("[" * 16_000, (400, "parse_error")),
        ('{"domain": "harbor.example", "x": ' + "[" * 8 + "]" * 8 + "}", (400, "parse_error")),
        ('{"amount_minor": ' + "9" * 5000 + "}", (400, "parse_error")),
        ('{"amount_minor": NaN}', (400, "parse_error")),
        (b'{"domain": "\xff.com"}', (400, "parse_error")),
        ('{"domain": "\\ud800.com"}', (400, "invalid")),
        ("[]", (400, "invalid")),
        ("null", (400, "invalid")),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_body_that_is_too_large_too_deep_or_malformed_is_refused(shop, buyer, body, expected):
    shop.list()
    assert problem(buyer.post("orders/", body, key="k")) == expected
    assert not Order.objects.exists()


@pytest.mark.parametrize(
    ("fields", "blamed"),
    [
        ({"domain": "https://harbor.example/"}, "domain"),
        ({"domain": 1.5}, "domain"),
        ({"amount_minor": 150_000}, "currency"),
        ({"currency": "EUR"}, "amount_minor"),
        ({"amount_minor": "150000", "currency": "EUR"}, "amount_minor"),
        ({"amount_minor": 1500.5, "currency": "EUR"}, "amount_minor"),
        ({"discount_code": "a\0"}, "discount_code"),
    ],
)
def test_a_bad_field_is_named(buyer, fields, blamed):
    refused = buyer.order(**fields)
    assert problem(refused) == (400, "invalid")
    assert list(refused.json()["fields"]) == [blamed]


def test_no_json_value_in_any_field_breaks_the_endpoint(buyer):
    values = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.lists(st.integers())
    fields = st.sampled_from(["domain", "discount_code", "amount_minor", "currency"])

    @given(st.dictionaries(fields, values))
    @settings(max_examples=80)
    def check(body):
        assert problem(buyer.order(**body))[0] in (400, 404)

    check()


def test_a_form_is_not_taken_for_json(buyer):
    form = buyer.post("orders/", "domain=a.com", key="k", content_type="application/x-www-form-urlencoded")
    assert problem(form) == (415, "unsupported_media_type")


def test_a_flood_of_parameters_is_refused(visitor):
    assert problem(visitor.get("domains/?" + "q=a&" * 2000)) == (400, "invalid")


@pytest.mark.parametrize("path", ["review-cases/?after=x", "payments/?after=%00"])
def test_a_made_up_position_is_not_found(staff, path):
    assert problem(staff.get(path)) == (404, "not_found")


def test_a_lost_database_is_a_reason_to_try_again(visitor):
    connection.ensure_connection()
    connection.connection.close()
    assert problem(visitor.get("domains/")) == (503, "unavailable")
    connection.close()
