"""The shop does what a registrar's API allows, and asks staff for exactly the rest."""

import pytest

from fulfillment.actions import staff
from fulfillment.jobs import TransferDomain
from fulfillment.models import Step
from orders.errors import Refusal
from orders.models import ReviewCase, Shop
from tests.support.shop import NAME


def paid_at(shop, registrar):
    shop.list(registrar=registrar)
    return shop.paid_order()


def asked_of_staff(client, reason="manual_transfer"):
    return client.get(f"/admin/orders/reviewcase/{ReviewCase.objects.open().get(reason=reason).pk}/").text


def supply_code(shop, order):
    staff.supply_code(shop.decision(order, "manual_transfer"), "typed-by-hand")
    shop.drain()


@pytest.mark.parametrize("registrar", ["namecheap", "dnsimple"])
def test_the_shop_unlocks_and_staff_give_only_the_code(shop, registry, admin_client, registrar):
    order = paid_at(shop, registrar)
    shop.send_to(order, "gandi")
    shop.wait(hours=5)
    assert not registry[NAME].locked
    page = asked_of_staff(admin_client)
    assert "Only the code" in page and "Unlock the name" not in page
    supply_code(shop, order)
    shop.reveal(order)
    registry.transfer(NAME, registry[NAME].code, "gandi")
    shop.drain()
    assert (shop.state(order), registry.books(NAME).unlocks) == ("fulfilled", 1)


def test_at_porkbun_staff_unlock_too_and_are_asked_to_lock_again(shop, registry, admin_client):
    order = paid_at(shop, "porkbun")
    shop.send_to(order, "gandi")
    assert "Unlock the name" in asked_of_staff(admin_client)
    supply_code(shop, order)
    shop.refund(shop.purchase(order))
    shop.drain()
    assert "Lock it again" in asked_of_staff(admin_client, "recall")
    assert not Step.objects.exists()


@pytest.mark.parametrize("has_code", [False, True])
def test_after_a_refund_the_shop_locks_a_namecheap_name_and_troubles_nobody(shop, registry, has_code):
    order = paid_at(shop, "namecheap")
    shop.send_to(order, "gandi")
    if has_code:
        supply_code(shop, order)
    shop.refund(shop.purchase(order))
    shop.catch_up()
    assert (registry[NAME].locked, shop.reasons(), shop.state(order)) == (True, [], "refunded")


def test_once_the_code_was_seen_the_shop_locks_and_staff_change_the_code(shop, registry, admin_client):
    order = paid_at(shop, "namecheap")
    shop.send_to(order, "gandi")
    supply_code(shop, order)
    shop.reveal(order)
    shop.refund(shop.purchase(order))
    shop.drain()
    assert registry[NAME].locked
    assert "The buyer has seen the code" in asked_of_staff(admin_client, "recall")


@pytest.mark.parametrize(("registrar", "destination"), [("namecheap", "gandi"), ("dynadot", "dynadot")])
def test_nothing_is_unlocked_after_a_dispute_that_only_stripe_knows_of(
    shop, registry, registrar, destination
):
    order = paid_at(shop, registrar)
    shop.stripe.dispute(shop.purchase(order).payment_id)
    shop.send_to(order, destination, "buyer")
    assert (registry.books(NAME).unlocks, shop.reasons()) == (0, ["dispute"])


def test_nothing_is_unlocked_while_releases_are_paused(shop, registry):
    order = paid_at(shop, "namecheap")
    Shop.objects.update_or_create(defaults={"releases_paused": True})
    shop.send_to(order, "gandi")
    shop.wait(minutes=3)
    assert (registry[NAME].locked, shop.reasons()) == (True, [])
    Shop.objects.update(releases_paused=False)
    shop.wait(minutes=2)
    assert (registry[NAME].locked, shop.reasons()) == (False, ["manual_transfer"])


def test_an_unlock_whose_reply_was_lost_is_read_back_and_not_repeated(shop, sandbox, registry):
    order = paid_at(shop, "namecheap")
    sandbox.faults.act_then_drop("POST", "/namecheap/", skip=2)
    shop.send_to(order, "gandi")
    shop.wait(minutes=1)
    assert list(Step.objects.values_list("action", "outcome")) == [("unlock", "unknown")]
    assert (registry.books(NAME).unlocks, shop.reasons()) == (1, ["manual_transfer"])


def test_no_code_is_taken_for_a_name_that_the_shop_has_locked_again(shop, registry):
    order = paid_at(shop, "namecheap")
    shop.send_to(order, "gandi")
    registry[NAME].registry_status = "server transfer prohibited"
    TransferDomain(order.pk).enqueue("again")
    shop.drain()
    assert registry[NAME].locked
    with pytest.raises(Refusal, match="locked the name again"):
        supply_code(shop, order)
    registry[NAME].registry_status = ""
    staff.retry_hand_over(shop.decision(order, "name_unavailable"))
    shop.drain()
    supply_code(shop, order)
    assert shop.reveal(order) and not registry[NAME].locked


def test_dynadot_hands_over_by_code_with_nobodys_help(shop):
    assert shop.finish_by_code(paid_at(shop, "dynadot")).state == "fulfilled"


def test_dynadot_unlocks_and_pushes_once_although_the_reply_is_lost(shop, sandbox, registry):
    order = paid_at(shop, "dynadot")
    sandbox.faults.act_then_drop("POST", "/push$")
    shop.send_to(order, "dynadot", "buyer")
    shop.wait(hours=1)
    assert (registry.books(NAME).pushes, shop.reasons()) == (["buyer"], ["push_unknown"])
    staff.confirm_push(shop.decision(order, "push_unknown"))
    registry.accept_push(NAME)
    shop.wait(hours=1)
    assert shop.state(order) == "fulfilled"


def test_a_name_unlocked_for_a_push_that_is_refused_is_locked_again(shop, registry):
    order = paid_at(shop, "dynadot")
    shop.send_to(order, "dynadot", "nobody")
    shop.wait(hours=2)
    assert (registry[NAME].locked, shop.reasons()) == (True, ["name_unavailable"])
    staff.correct_destination(shop.decision(order, "name_unavailable"), "dynadot", "buyer")
    shop.wait(hours=2)
    assert registry.books(NAME).pushes == ["buyer"]


@pytest.mark.parametrize("registrar", ["namecheap", "porkbun"])
def test_a_push_by_staff_leaves_the_lock_alone(shop, registry, admin_client, registrar):
    shop.send_to(paid_at(shop, registrar), registrar, "buyer")
    page = asked_of_staff(admin_client)
    assert "Get clearance" in page and "Unlock the name" not in page and registry[NAME].locked
