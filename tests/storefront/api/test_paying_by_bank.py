import pytest

from orders.models import Order
from payments.models import Payment
from tests.payments.transfers import send
from tests.seller.choices import choose
from tests.storefront.api.callers import Caller, faults, problem
from tests.support.shop import PRICE


@pytest.fixture(autouse=True)
def domain(shop):
    choose(wire_details="Harbor Names\nAccount 12345")
    return shop.list()


def wire(order, **changes):
    return {
        "order": order["number"],
        "amount_minor": PRICE,
        "currency": "EUR",
        "reference": "TX 1",
        **changes,
    }


def statuses(order):
    return [(each["amount_minor"], each["status"]) for each in order["instalments"]]


def test_a_transfer_is_offered_once_it_is_switched_on_and_shows_what_remains(shop, buyer, seller):
    assert problem(buyer.order(payment_method="bank_transfer")) == (404, "not_for_sale")
    assert seller.patch("settings/", bank_transfer=True).status_code == 200
    order = buyer.order(payment_method="bank_transfer").json()
    assert order["payment_instructions"]["accounts"][0]["details"]["iban"].startswith("DE")
    assert (order["checkout_url"], statuses(order)) == (None, [(PRICE, "due")])
    send(shop, Order.objects.get(), PRICE - 900)
    assert buyer.get(f"orders/{order['number']}/").json()["payment_instructions"]["amount_minor"] == 900
    send(shop, Order.objects.get())
    paid = buyer.get(f"orders/{order['number']}/").json()
    assert (paid["payment_instructions"], statuses(paid)) == (None, [(PRICE, "paid")])


def test_a_wire_is_recorded_once_and_on_one_order(shop, buyer, seller):
    order = buyer.order(payment_method="wire").json()
    assert order["payment_instructions"]["reference"] == order["number"]
    first, again = (seller.post("payments/", wire(order, reference=each)) for each in ("TX 1", "tx1"))
    assert (first.status_code, first.json()["accepted"], again.json()) == (201, True, first.json())
    shop.list("meadow.example")
    other = Caller("other@example.com").order("meadow.example", payment_method="wire").json()
    assert problem(seller.post("payments/", wire(other))) == (409, "reference_taken")
    shop.drain()
    assert (Payment.objects.count(), shop.reasons()) == (1, ["release_approval"])


def test_only_a_manage_token_records_a_wire(buyer, staff, visitor):
    order = buyer.order(payment_method="wire").json()
    assert [each.post("payments/", wire(order)).status_code for each in (buyer, staff, visitor)] == [
        403,
        403,
        401,
    ]
    assert staff.results("payments/") == []


def test_a_bad_wire_is_refused_at_its_field(buyer, seller):
    order = buyer.order(payment_method="wire").json()
    bad = {
        "amount_minor": 0,
        "currency": "XXX",
        "reference": "\u200b",
        "booked_on": "2999-01-01",
        "amount": 1,
    }
    for field, value in bad.items():
        assert list(faults(seller.post("payments/", wire(order) | {field: value}))) == [field]
    assert problem(seller.post("payments/", wire({"number": "DS-NONE"}))) == (404, "not_found")


def test_an_order_by_card_has_no_instructions_and_an_unknown_way_is_refused(buyer):
    assert list(faults(buyer.order(payment_method="cheque"))) == ["payment_method"]
    assert buyer.order().json()["payment_instructions"] is None
