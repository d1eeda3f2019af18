from tests.payments.transfers import send, transfer_order
from tests.reconciliation.review_queue.desk import open_case


def test_staff_record_the_refund_of_a_transfer_that_stripe_refused(shop, desk):
    order = transfer_order(shop, currency="USD")
    send(shop, order, network="swift")
    assert "record_refund" not in desk.offered(shop.fresh(order))
    shop.refund(shop.purchase(order))
    shop.catch_up()
    case = open_case("refund_failed")
    assert "record the refund that you sent" in desk.read(case)
    desk.do(case, "record_refund", amount="1500", reference="out 1")
    shop.drain()
    page = desk.read(shop.fresh(order))
    assert "Refund from your bank $1,500.00" in page and "reference OUT1" in page
    assert (shop.state(order), shop.reasons()) == ("refunded", [])


def test_staff_read_that_a_refund_of_ach_waits(shop, desk):
    send(shop, order := transfer_order(shop, currency="USD"))
    assert "the name and any refund wait" in desk.read(shop.fresh(order))
