from tests.support.shop import NAME


def test_an_unlock_that_timed_out_and_lands_late_does_not_leave_a_refunded_name_open(shop, sandbox, registry):
    order = shop.paid_order()
    sandbox.faults.drop("PATCH", "^/registrars/")
    shop.send_to(order)
    shop.refund(shop.purchase(order))
    shop.wait(seconds=30)

    registry.set_locked(NAME, False)
    shop.wait(minutes=10)
    assert (shop.state(order), registry[NAME].locked) == ("refunded", True)
