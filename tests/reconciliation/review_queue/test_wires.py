import re

from payments.models import Payment
from tests.payments.wires import wire_order
from tests.reconciliation.review_queue.desk import ORDERS, open_case, text_of

LINE = {"amount": "1500.00", "reference": "tx 1001"}


def test_finance_records_a_wire_and_only_a_colleague_is_offered_its_approval(shop, desk, hire):
    order, colleague = wire_order(shop), hire("second@example.com", groups=["Finance"])
    assert "IBAN DE89" in desk.read(order)
    assert "Wire of €1,500.00 The purchase" in desk.do(order, "record_wire", **LINE)
    shop.drain()
    case = open_case("release_approval")
    assert "approve" not in desk.offered(case)
    assert "a colleague must check the statement" in desk.do(case, "approve")
    assert (
        re.findall(r".{,40}(?:Stripe|Checkout).{,40}", colleague.read(case).partition("← Needs review")[2])
        == []
    )
    assert "Approved." in colleague.do(case, "approve")
    assert desk.listed(ORDERS, q="TX 1001") == [order]


def test_a_double_click_and_a_colleagues_old_page_record_one_wire(shop, desk, hire):
    order = wire_order(shop)
    old, form = (
        hire("second@example.com", groups=["Finance"]).open(order, "record_wire"),
        desk.open(order, "record_wire"),
    )
    form.send(**LINE)
    form.send(**LINE)
    assert "changed after you opened the page" in text_of(old.send(**LINE))
    assert Payment.objects.count() == 1


def test_a_bad_line_comes_back_with_its_message_and_what_was_typed(shop, desk):
    order = wire_order(shop)
    for typed, message in [
        ({"amount": "1.500"}, "Write 1500 if that is meant"),
        ({"amount": "$1500"}, "currencies disagree"),
        ({"booked_on": "2999-01-01"}, "still to come"),
    ]:
        page = desk.post(order, "record_wire", **LINE | typed)
        assert (message in text_of(page), 'value="tx 1001"' in page.text) == (True, True)
    assert not Payment.objects.exists()
