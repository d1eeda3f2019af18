"""What a lease's buyer paid before it ended early was earned, and stays in the books."""

from datetime import UTC

import pytest
from django.utils import timezone

from accounting.reports.earnings import tax_lines
from accounting.reports.monthly import sales_by_month
from accounting.reports.selection import Selection
from accounting.reports.takings import ledgers
from orders.errors import Refusal
from payments import decisions
from payments.leases import ending
from payments.models import Refund
from tests.accounting.invoices.selling import billed, documents, taxing
from tests.payments.leases import lease, purchase
from tests.storefront.visitors import page_of

ENDED = ("cancelled", "partly_paid", "not_started")


@pytest.fixture
def order(shop):
    taxing()
    return lease(shop, paid=2, billing=billed())


def end(shop, order):
    ending.end_by_buyer(order)
    shop.catch_up()


def books(order):
    chart = sales_by_month(timezone.now(), UTC)[0].ledger.total
    return chart, ledgers(Selection())[0].total, list(tax_lines(Selection())), documents(order)


def test_an_ending_changes_neither_takings_nor_tax_nor_invoices(shop, order):
    before = books(order)
    end(shop, order)
    assert (books(order), len(documents(order))) == (before, 2)
    assert (shop.facts(order), shop.reasons(), shop.fresh(order).holds_name) == (ENDED, [], False)


def test_the_buyer_still_sees_the_instalments_as_paid(shop, order, client):
    end(shop, order)
    client.force_login(order.buyer)
    page = client.get(page_of(order)).text
    assert ("Partly paid" in page, "settled with" in page) == (True, False)


def test_refunds_after_the_end_are_credited_and_the_buyer_is_not_told_that_the_seller_keeps_all(shop, order):
    end(shop, order)
    shop.refund(purchase(order, 2))
    shop.catch_up()
    assert (shop.facts(order), shop.reasons()) == (ENDED, [])
    assert "stays with the seller" not in shop.next_step(order)
    shop.refund(purchase(order, 1))
    shop.catch_up()
    assert (shop.state(order), sum(total for _, total, _ in documents(order))) == ("refunded", 0)

    shop.stripe.set_refund_status(Refund.objects.get(payment=purchase(order, 1)).pk, "failed")
    shop.catch_up()
    assert (shop.facts(order), shop.reasons()) == (ENDED, ["refund_failed"])


def test_a_dispute_after_the_end_opens_a_case_and_holds_up_no_sale(shop, order):
    end(shop, order)
    shop.stripe.dispute(purchase(order, 1).payment_id)
    shop.catch_up()
    assert (shop.facts(order)[:2], shop.reasons(order)) == (("cancelled", "disputed"), ["dispute"])
    with pytest.raises(Refusal):
        decisions.may_call_off(shop.decision(order, "dispute").about)
    assert shop.seal(email="next@example.com", billing=billed()).holds_name
