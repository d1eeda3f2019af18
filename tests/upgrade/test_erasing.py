"""The released shop's people can be erased, although it wrote their details into the timeline and events."""

from datetime import timedelta

from config.housekeeping import tidy_up
from orders.models import Order, TimelineEntry
from orders.privacy.erasing import erase_person
from reconciliation.wording import why_of
from tests.privacy.traces import tables_with
from tests.upgrade.people import browser_of
from tests.upgrade.recorded import ORDERS


def test_the_timeline_and_the_events_name_no_buyer_and_staffs_notes_are_still_shown():
    traces = ("approved@example.com", "My registrar says that", "Checked.", '""recipient"": ""buyer""')
    for trace in traces:
        found = tables_with(trace)
        assert found and found.isdisjoint({"orders_timelineentry", "payments_event", "payments_attempt"})
    assert (
        why_of(TimelineEntry.objects.get(order__number=ORDERS["approved"]["number"], role="staff"))
        == "Checked."
    )


def test_everybody_whose_orders_have_ended_is_gone_once_the_records_may_go(shop):
    shop.catch_up()
    orders = list(Order.objects.all())
    outcomes = {order: erase_person(order.buyer_email) for order in orders}
    ended = [order for order in orders if not outcomes[order].keeps_account]
    assert {order.state for order in ended} >= {"fulfilled", "refunded", "expired", "cancelled"}
    shop.clock.shift(timedelta(days=11 * 366))
    tidy_up()
    assert tables_with(*(f"{mark}{order.buyer_email}" for order in ended for mark in ',"( ')) == set()
    assert all(shop.fresh(order).buyer_email for order in orders if order not in ended)
    shop.check_health()


def test_the_pages_of_erased_orders_still_open(shop):
    unpaid = list(Order.objects.filter(holds_name=False, payments=None, cases=None))
    for order in unpaid:
        erase_person(order.buyer_email)
    assert unpaid and not any(shop.fresh(order).buyer_email for order in unpaid)
    clerk = browser_of("clerk")
    assert {clerk.get(f"/admin/orders/order/{o.pk}/", follow=True).status_code for o in unpaid} == {200}
