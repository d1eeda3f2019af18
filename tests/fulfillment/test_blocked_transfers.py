"""What a registrar or the registry puts in a code's way is known early, and told truly."""

from io import StringIO

import pytest
from django.core.management import call_command

from catalog.models import Domain
from fulfillment.actions import staff
from fulfillment.custody.sync import sync_custody
from fulfillment.models import Transfer
from orders.errors import Refusal
from orders.models import ReviewCase
from reconciliation.wording import say
from tests.storefront.visitors import words
from tests.support.shop import NAME

BARS = ["server transfer prohibited", "redemption period", "pending delete"]


@pytest.fixture
def at_godaddy(shop, registry):
    shop.list(registrar="godaddy")
    return registry[NAME]


def evidence(reason):
    return ReviewCase.objects.open().get(reason=reason).evidence


def stage():
    return Transfer.objects.get().stage


@pytest.mark.parametrize(("status", "listing"), [("PENDING_DNS_ACTIVE", "withheld"), ("UNKNOWN", "listed")])
def test_a_name_that_is_not_known_to_be_held_is_not_released(shop, registry, at_godaddy, status, listing):
    order = shop.paid_order()
    at_godaddy.status = status
    shop.send_to(order)
    assert (shop.reasons(), registry.books(NAME).unlocks) == (["name_unavailable"], 0)
    assert Domain.objects.get().status == listing


def test_buyer_and_seller_know_of_transfer_protection_before_the_sale(shop, client, admin_client, at_godaddy):
    def told():
        output = StringIO()
        call_command("sync_custody", stdout=output)
        page = words(client.get(f"/names/{NAME}/"))
        return {
            "ready in minutes" not in page,
            "lift the name's transfer protection" in page,
            "lift their transfer protection: 1" in output.getvalue(),
            "Transfer protection is on" in admin_client.get("/admin/catalog/domain/").text,
            "1 name on sale gets no" in admin_client.get("/admin/catalog/registraraccount/").text,
        }

    at_godaddy.transfer_protected = True
    assert told() == {True}
    assert Domain.objects.get().status == "listed"
    at_godaddy.transfer_protected = False
    assert told() == {False}


def test_a_protected_name_goes_to_staff_and_no_code_is_shown_until_they_lift_it(shop, registry, at_godaddy):
    at_godaddy.transfer_protected = True
    order = shop.paid_order()
    shop.send_to(order)
    assert "transfer protection" in say(evidence("manual_transfer")["problem"])
    assert "by hand" in shop.next_step(order) and registry.books(NAME).unlocks == 0

    staff.supply_code(shop.decision(order, "manual_transfer"), at_godaddy.code)
    with pytest.raises(Refusal):
        shop.reveal(order)
    at_godaddy.transfer_protected = False
    staff.retry_hand_over(shop.decision(order, "name_unavailable"))
    shop.drain()
    registry.transfer(NAME, shop.reveal(order), "porkbun")


@pytest.mark.parametrize("registrar", ["godaddy", "namecom", "spaceship"])
def test_a_reply_without_a_code_asks_staff_at_once_and_locks_the_name_again(shop, registry, registrar):
    shop.list(registrar=registrar)
    registry[NAME].shows_code = False
    order = shop.paid_order()
    shop.send_to(order)
    assert say(evidence("manual_transfer")["problem"]) == "The registrar's reply holds no code."
    assert registry[NAME].locked and "by hand" in shop.next_step(order)

    registry.set_locked(NAME, False)
    shop.wait(days=1)
    staff.supply_code(shop.decision(order, "manual_transfer"), registry[NAME].code)
    shop.drain()
    assert shop.reveal(order) and not registry[NAME].locked


@pytest.mark.parametrize("status", [422, 500])
def test_staff_are_asked_for_a_missing_code_even_while_the_lock_has_to_wait(
    shop, sandbox, at_godaddy, status
):
    at_godaddy.shows_code = False
    sandbox.faults.answer("PATCH", "/godaddy/", status, skip=1)
    shop.send_to(shop.paid_order())
    assert (shop.reasons(), at_godaddy.locked) == (["manual_transfer"], False)
    shop.wait(minutes=2)
    assert (shop.reasons(), at_godaddy.locked) == (["manual_transfer"], True)


def test_a_name_whose_code_is_refused_is_locked_again(shop, sandbox, registry):
    sandbox.faults.answer("GET", "getAuthCode", 400)
    shop.send_to(shop.paid_order())
    assert (shop.reasons(), registry.books(NAME).unlocks, registry[NAME].locked) == (
        ["name_unavailable"],
        1,
        True,
    )


@pytest.mark.parametrize("call", range(4))
def test_a_passing_422_on_any_call_only_costs_time(shop, sandbox, at_godaddy, call):
    order = shop.paid_order()
    rule = sandbox.faults.answer("*", "/godaddy/", 422, skip=call, times=2)
    shop.send_to(order)
    shop.wait(minutes=3)
    assert (rule.hits, shop.reveal(order), ReviewCase.objects.count()) == (2, at_godaddy.code, 0)


def test_a_422_that_lasts_is_a_case_with_the_registrars_words(shop, at_godaddy):
    at_godaddy.busy_for = 100
    order = shop.paid_order()
    shop.send_to(order)
    shop.wait(minutes=20)
    assert "Another change to the domain is under way" in say(evidence("name_unavailable")["problem"])

    at_godaddy.busy_for = 2
    staff.retry_hand_over(shop.decision(order, "name_unavailable"))
    shop.wait(minutes=3)
    assert (shop.reasons(), stage()) == ([], "ready")


def test_a_passing_422_does_not_leave_a_refunded_name_to_staff(shop, at_godaddy):
    order = shop.paid_order()
    shop.send_to(order)
    at_godaddy.busy_for = 2
    shop.refund(shop.purchase(order))
    shop.wait(minutes=3)
    assert (at_godaddy.locked, shop.state(order), ReviewCase.objects.count()) == (True, "refunded", 0)


def test_a_small_accounts_403_names_the_cause(shop, registry, at_godaddy):
    registry.close_api()
    assert "ten or more names" in sync_custody().failures["godaddy"]
    assert evidence("registrar_account")["status"] == "account_not_eligible"
    assert "a new key will not help" in say(evidence("registrar_account")["error"])


def test_a_key_that_may_only_read_is_not_taken_for_a_small_account(shop, sandbox, at_godaddy):
    sandbox.faults.answer("PATCH", "^/registrars/godaddy/", 403, times=None)
    shop.send_to(shop.paid_order())
    assert "status" not in evidence("registrar_account")


@pytest.mark.parametrize("bar", BARS)
@pytest.mark.parametrize("manual", [False, True])
def test_the_registrys_bar_stops_a_name_before_it_is_prepared(shop, registry, bar, manual):
    shop.list(manual=manual)
    registry[NAME].registry_status = bar
    order = shop.paid_order()
    shop.send_to(order)
    assert (shop.reasons(), registry.books(NAME).unlocks) == (["name_unavailable"], 0)
    assert evidence("name_unavailable")["registry_status"] == bar
    assert "does not let this one move" in shop.next_step(order)
    assert "does not let this one move" in shop.inbox()[-1].body

    shop.refund(shop.purchase(order))
    shop.catch_up()
    assert (shop.state(order), shop.reasons()) == ("refunded", [])
    assert Domain.objects.get().status == ("listed" if bar == BARS[0] else "withheld")


@pytest.mark.parametrize("bar", BARS)
def test_a_bar_that_appears_after_the_code_is_ready_keeps_it_from_being_shown(shop, registry, bar):
    order = shop.paid_order()
    shop.send_to(order)
    registry[NAME].registry_status = bar
    with pytest.raises(Refusal, match="cannot be shown"):
        shop.reveal(order)
    shop.drain()
    assert (shop.reasons(), Transfer.objects.get().exposed_at) == (["name_unavailable"], None)
    assert "does not let this one move" in shop.next_step(order)


def test_the_sale_goes_on_when_staff_have_had_the_bar_lifted(shop, registry):
    order = shop.paid_order()
    registry[NAME].registry_status = BARS[0]
    shop.send_to(order)
    registry[NAME].registry_status = ""
    staff.retry_hand_over(shop.decision(order, "name_unavailable"))
    shop.drain()
    assert shop.reveal(order) == registry[NAME].code


@pytest.mark.parametrize(("bar", "pushes"), [(BARS[0], ["buyer"]), (BARS[1], []), (BARS[2], [])])
def test_only_a_lapse_stops_a_push(shop, registry, bar, pushes):
    shop.list(registrar="dnsimple")
    registry[NAME].registry_status = bar
    shop.send_to(shop.paid_order(), "dnsimple", "buyer")
    assert registry.books(NAME).pushes == pushes


@pytest.mark.parametrize(("registrar", "destination"), [("namecom", "porkbun"), ("dnsimple", "dnsimple")])
def test_a_key_that_can_only_read_is_one_case(shop, sandbox, stripe, registrar, destination):
    shop.list(registrar=registrar)
    order = shop.paid_order()
    for method in ("POST", "PATCH"):
        sandbox.faults.answer(method, "/registrars/", 401, times=None)
    reads = stripe.reads
    shop.send_to(order, destination, "account")
    shop.wait(hours=12)
    assert list(ReviewCase.objects.values_list("reason", "resolved_at")) == [("registrar_account", None)]
    assert stripe.reads - reads <= 40
    sandbox.faults.clear()
    shop.wait(hours=7)
    assert shop.reasons() == []


@pytest.mark.parametrize(
    ("mishap", "problem", "listing"),
    [
        (lambda registry: registry.lose(NAME, "porkbun"), "moved_before_release", "withheld"),
        (lambda registry: registry.drop(NAME, caught_by="porkbun"), "dropped", "withheld"),
        (
            lambda registry: registry.transfer(NAME, "", "porkbun", pending=True, rehearsed=True),
            "transfer_pending",
            "listed",
        ),
    ],
)
def test_a_strangers_move_before_the_code_is_shown_is_not_taken_for_the_buyers(
    shop, registry, mishap, problem, listing
):
    shop.list(registrar="namecheap", manual=True)
    shop.send_to(order := shop.paid_order(), "porkbun")
    staff.supply_code(shop.decision(order, "manual_transfer"), "typed-by-hand")
    mishap(registry)
    with pytest.raises(Refusal):
        shop.reveal(order)
    shop.wait(minutes=5)
    assert evidence("name_unavailable")["problem"]["code"] == problem
    assert (shop.state(order), Domain.objects.get().status) == ("needs_review", listing)
