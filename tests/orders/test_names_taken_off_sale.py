"""A name that has gone takes no money."""

from datetime import timedelta

import pytest
from django.utils import timezone

from catalog import bulk
from catalog.models import Domain
from catalog.portfolio.export import export_csv
from fulfillment.actions import buyer, staff
from fulfillment.custody.sync import sync_custody
from orders.errors import Refusal
from payments import decisions
from payments.collecting import checkout
from tests.catalog.files import imported
from tests.catalog.test_admin import DOMAINS, act, edit
from tests.reconciliation.review_queue.desk import text_of
from tests.support.shop import NAME


def by_bulk_action(shop, client):
    act(client, "mark_sold")


def on_its_page(shop, client):
    edit(client, Domain.objects.get(), status="withheld")


def by_import(shop, client):
    imported(f"domain,status\n{NAME},sold")


def by_the_sync(shop, client):
    shop.registry.lose(NAME)
    sync_custody()


WAYS = pytest.mark.parametrize("take_off_sale", [by_bulk_action, on_its_page, by_import, by_the_sync])


@WAYS
def test_an_open_checkout_ends_at_once(shop, stripe, admin_client, take_off_sale):
    order = shop.order()
    take_off_sale(shop, admin_client)
    with pytest.raises(Refusal):
        checkout.pay(order)
    shop.drain()
    assert stripe.sessions[shop.session(order)]["status"] == "expired"
    assert shop.state(order) == "cancelled"
    assert shop.next_step(order).startswith("The name was taken off sale before you paid")
    assert Domain.objects.get().changes.get().actor


@WAYS
def test_a_payment_that_wins_the_race_is_recorded_and_not_accepted(shop, admin_client, take_off_sale):
    order = shop.order()
    take_off_sale(shop, admin_client)
    shop.deliver(shop.pay(order))
    assert shop.facts(order) == ("needs_review", "under_review", "not_started")
    assert (shop.reasons(order), shop.tally(order)[2:]) == (["name_off_sale"], (1, 0))
    assert "payment_confirmed" not in shop.milestones(order)
    with pytest.raises(Refusal, match="no longer free"):
        decisions.accept_payment(shop.decision(order, "name_off_sale"))

    shop.set_status("listed")
    decisions.accept_payment(shop.decision(order, "name_off_sale"))
    assert shop.facts(order)[1] == "confirmed"


def test_a_delayed_payment_for_a_name_that_has_gone_is_not_accepted(shop, stripe):
    order = shop.paid_order(delayed=True)
    shop.set_status("sold")
    shop.drain()
    assert "taken off sale while your bank was processing" in shop.inbox()[-1].body
    shop.deliver(stripe.finish_delayed(shop.session(order), True))
    assert shop.reasons() == ["name_off_sale"]


def test_an_unlisted_name_is_still_sold_to_the_order_that_holds_it(shop):
    order = shop.order()
    shop.set_status("unlisted")
    shop.deliver(shop.pay(order))
    assert shop.state(order) == "awaiting_fulfillment"


def test_marking_a_paid_name_as_sold_takes_a_warning_stops_the_sale_and_can_be_undone(shop, admin_client):
    order = shop.paid_order(three_d_secure=False)
    assert "Left as they were: 1" in act(admin_client, "mark_sold").text
    assert "A buyer has paid for this name" in edit(admin_client, order.domain, status="sold").text
    assert Domain.objects.get().status == "listed"

    edit(admin_client, order.domain, status="sold", stop_sale="on")
    shop.drain()
    assert shop.reasons() == ["name_gone", "release_approval"]
    assert "the name may no longer be available" in shop.next_step(order)
    approval = shop.decision(order, "release_approval")
    assert (
        "Another case stops this order"
        in admin_client.get(f"/admin/orders/reviewcase/{approval.case.pk}/").text
    )
    with pytest.raises(Refusal, match="sold elsewhere"):
        decisions.approve_release(approval)

    edit(admin_client, order.domain, status="listed", still_mine="on")
    shop.drain()
    decisions.approve_release(shop.decision(order, "release_approval"))
    shop.drain()
    assert shop.finish_by_code(order).state == "fulfilled"


@pytest.mark.parametrize("status", ["sold", "withheld"])
def test_no_code_is_shown_for_a_name_taken_off_sale_even_before_a_worker_has_looked(shop, registry, status):
    order = shop.paid_order()
    shop.send_to(order)
    shop.set_status(status)
    with pytest.raises(Refusal):
        shop.reveal(order)
    shop.wait(minutes=5)
    assert (registry[NAME].locked, shop.reasons()) == (True, ["name_gone"])


def test_the_list_and_the_export_show_what_an_order_holds(shop, admin_client):
    shop.list("free.example")
    shop.order("reserved.example")
    shop.paid_order("paid.example")
    shop.finish_by_code(shop.paid_order("sold.example"))
    rows = [row.split(",") for row in "".join(export_csv(Domain.objects.all())).splitlines()]
    assert [(row[3], row[-1]) for row in rows] == [
        ("status", "hold"),
        ("listed", ""),
        ("listed", "reserved"),
        ("listed", "paid"),
        ("sold", ""),
    ]
    page = text_of(admin_client.get(DOMAINS))
    assert "paid.example Paid DS-" in page
    assert "reserved.example Reserved DS-" in page


def test_bulk_changes_are_in_each_names_history(shop, admin_client):
    domain = shop.list()
    act(admin_client, "reprice", percent="-10")
    act(admin_client, "mark_sold")
    page = text_of(admin_client.get(f"{DOMAINS}{domain.pk}/change/"))
    assert "€1,500.00 → €1,350.00" in page and "Listed → Sold: Sold elsewhere" in page
    assert page.count("· staff admin") == 2


@pytest.mark.parametrize(("status", "answer"), [("listed", 200), ("unlisted", 404)])
def test_a_name_sold_elsewhere_keeps_its_page_and_gains_none(shop, client, admin_client, status, answer):
    shop.list(status=status)
    act(admin_client, "mark_sold")
    assert client.get(f"/names/{NAME}/").status_code == answer


def test_a_locked_name_refuses_a_registrar_that_it_cannot_move_to(shop):
    shop.list(transfer_locked_until=timezone.localdate() + timedelta(days=30))
    order = shop.paid_order()
    with pytest.raises(Refusal, match=r"cannot leave Name\.com until"):
        buyer.choose_destination(order, "porkbun")
    shop.send_to(order, "namecom", "buyer-account")
    assert shop.reasons() == ["manual_transfer"]


def test_a_lock_that_only_the_registrar_knew_of_is_explained_and_the_buyer_may_choose_again(shop, registry):
    order = shop.paid_order()
    registry[NAME].transfer_locked_until = timezone.localdate() + timedelta(days=30)
    shop.send_to(order)
    assert shop.reasons() == ["name_unavailable"]
    assert "A transfer lock keeps the name from moving to Porkbun" in shop.inbox()[-1].body
    with pytest.raises(Refusal, match="cannot leave"):
        staff.correct_destination(shop.decision(order, "name_unavailable"), "gandi")

    shop.send_to(order, "namecom", "buyer-account")
    assert shop.reasons() == ["manual_transfer"]


def test_a_name_that_was_sold_elsewhere_and_leaves_the_account_is_not_taken_for_delivered(shop, registry):
    shop.list(registrar="dnsimple")
    order = shop.paid_order()
    shop.send_to(order, "dnsimple", "buyer-account")
    shop.set_status("sold")
    registry.move(NAME, "dnsimple", "stranger")
    shop.wait(hours=8)
    assert (shop.state(order), shop.reasons()) == ("needs_review", ["name_gone", "recall"])


def test_an_unpaid_order_for_a_name_sold_elsewhere_takes_no_payment(shop, stripe):
    order = shop.order()
    assert bulk.mark_sold_elsewhere(Domain.objects.all(), "staff") == 1
    with pytest.raises(checkout.NotPayable):
        checkout.pay(order)
    shop.wait(minutes=5)
    assert (shop.state(order), stripe.sessions[shop.session(order)]["status"]) == ("cancelled", "expired")
