"""An order takes several queries to read. A change that commits between them is not seen by halves."""

from contextlib import contextmanager

from django.db import connection

from fulfillment.buyer_status.progress import progress_of
from fulfillment.buyer_status.situations import Situation
from payments.collecting import checkout
from tests.payments.leases import lease
from tests.support.threads import at_once


@contextmanager
def paid_in_mid_read(shop, order):
    """The payment is recorded on another connection, between reading the order and reading its payments."""
    outcomes = []

    def pay():
        shop.pay(order)
        shop.catch_up()

    def interrupt(execute, statement, *rest):
        if 'FROM "payments_payment"' in statement and not outcomes:
            outcomes.extend(at_once(pay))
        return execute(statement, *rest)

    with connection.execute_wrapper(interrupt):
        yield
    assert outcomes == [None]


def test_a_payment_that_has_just_arrived_is_not_called_unused(shop):
    shop.list()
    order = shop.order()
    with paid_in_mid_read(shop, order):
        progress = progress_of(order)
    assert (progress.situation, progress.received_at) == (Situation.TO_PAY, None)
    assert progress_of(order).situation == Situation.TO_CHOOSE


def test_a_lease_is_read_whole_as_its_last_payment_arrives(shop):
    order = shop.fresh(lease(shop, paid=1))
    checkout.pay(order, pay_off=True)
    before = progress_of(order)
    with paid_in_mid_read(shop, order):
        assert progress_of(order) == before
    assert progress_of(order).payment == "confirmed"
