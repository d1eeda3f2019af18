"""Names at no connected registrar, as the registry shows them, and the warning before an expiry."""

from datetime import timedelta

import pytest
from django.utils import timezone

from catalog import bulk
from catalog.availability import Sale, obstacle_to
from catalog.models import Domain
from fulfillment.custody import watch
from fulfillment.custody.expiry import warn_of_expiry
from fulfillment.custody.sync import sync_custody
from fulfillment.custody.watch import watch_registries
from tests.support.shop import NAME


def in_days(days):
    return timezone.now().date() + timedelta(days=days)


def standing():
    return Domain.objects.values_list("status", "status_reason").get(name=NAME)


@pytest.fixture
def listed(shop):
    def list_name(name=NAME, days=300):
        domain = shop.list(name, registrar="gandi", manual=True, expires_on=in_days(days))
        shop.registry[name].expires_on = domain.expires_on
        return shop.registry[name]

    return list_name


@pytest.fixture
def look_after(shop):
    def look(days):
        shop.clock.shift(timedelta(days=days, minutes=1))
        watch_registries()

    return look


def test_a_name_that_renewed_by_itself_stays_on_sale_and_nobody_is_troubled(shop, listed):
    listed(days=3).expires_on = in_days(368)
    sync_custody()
    watch_registries()
    warn_of_expiry()
    assert standing() == ("listed", "")
    assert obstacle_to(Sale.PUBLIC, Domain.objects.get()) is None
    assert (shop.inbox(), shop.reasons()) == ([], [])


def test_the_seller_is_warned_once_before_a_name_goes_off_sale_and_it_returns_when_renewed(
    shop, listed, look_after
):
    record, story = listed(days=31), []
    for _ in range(17):
        look_after(days=1)
        warn_of_expiry()
        story.append((len(shop.inbox()), standing()[1]))
    assert story == [(0, "")] + [(1, "")] * 14 + [(1, "expiring")] * 2
    assert "renew 1 name to keep it on sale" in shop.inbox()[0].subject
    assert f"{NAME} expires on {record.expires_on:%-d %B %Y}" in shop.inbox()[0].body

    record.expires_on += timedelta(days=365)
    look_after(days=1)
    assert standing() == ("listed", "")
    look_after(days=350)
    warn_of_expiry()
    assert len(shop.inbox()) == 2


@pytest.mark.parametrize("status", [404, 429, 500])
def test_a_registry_that_cannot_tell_changes_nothing(shop, listed, look_after, status):
    listed()
    watch_registries()
    shop.registry.fail_rdap(NAME, status)
    look_after(days=7)
    assert (standing(), Domain.objects.get().expires_on) == (("listed", ""), shop.registry[NAME].expires_on)
    shop.registry.mend()
    shop.registry.lose(NAME)
    look_after(days=7)
    assert standing() == ("withheld", "changed_registrar")


def test_the_warning_waits_a_week_at_most_for_a_look_and_covers_connected_names(shop, listed):
    listed(days=23)
    shop.list("connected.example", expires_on=in_days(29))
    warn_of_expiry()
    shop.clock.shift(timedelta(days=1))
    warn_of_expiry()
    assert [(NAME in mail.body, "connected" in mail.body) for mail in shop.inbox()] == [
        (False, True),
        (True, False),
    ]


def test_a_year_that_only_the_registry_added_is_no_renewal(listed):
    record = listed(days=-2)
    record.expires_on, record.registry_status = in_days(363), "auto renew period"
    watch_registries()
    assert standing() == ("withheld", "expiring")


@pytest.mark.parametrize(
    ("mishap", "reason"),
    [
        (lambda registry: registry.lose(NAME), "changed_registrar"),
        (lambda registry: registry.drop(NAME, caught_by="gandi"), "dropped"),
    ],
)
def test_a_lost_name_is_withheld_until_staff_list_it_again(shop, listed, look_after, mishap, reason):
    listed()
    watch_registries()
    mishap(shop.registry)
    for _ in range(2):
        look_after(days=7)
        sync_custody()
        assert (standing(), shop.reasons()) == (("withheld", reason), ["names_withheld"])
    shop.set_status("listed")
    look_after(days=7)
    assert standing() == ("listed", "")


def test_a_strangers_new_registration_is_not_taken_for_a_renewal_at_the_first_look(shop, listed):
    listed(days=-80)
    shop.registry.drop(NAME)
    watch_registries()
    assert standing() == ("withheld", "dropped")


def test_a_name_in_redemption_is_withheld_until_the_registry_shows_it_restored(shop, listed, look_after):
    record = listed()
    record.registry_status = "redemption period"
    watch_registries()
    shop.registry.fail_rdap(NAME, 500)
    look_after(days=7)
    assert standing() == ("withheld", "frozen")
    shop.registry.mend()
    record.registry_status = ""
    look_after(days=7)
    assert standing() == ("listed", "")


@pytest.mark.parametrize(("entered", "status"), [("Dynadot", "listed"), ("Porkbun", "withheld")])
def test_a_move_that_the_seller_entered_is_no_loss(shop, listed, look_after, entered, status):
    listed()
    watch_registries()
    shop.registry.move(NAME, "dynadot", "seller")
    Domain.objects.update(registrar=entered)
    look_after(days=7)
    assert standing()[0] == status


def test_a_round_is_small_puts_expiring_names_first_and_asks_nobody_twice(shop, sandbox, listed, monkeypatch):
    monkeypatch.setattr(watch, "LOOKS_IN_A_ROUND", 2)
    for name in ("a.example", "b.example"):
        listed(name)
    listed("soon.example", days=30)
    shop.list("connected.example")
    asked = []
    for _ in range(3):
        watch_registries()
        asked.append(len(sandbox.requests))
    assert asked == [2, 3, 3]
    assert sandbox.requests[0].path.endswith("soon.example")


def test_a_registry_that_asks_for_a_pause_is_left_alone_and_holds_up_no_other(sandbox, listed):
    for name in ("a.example", "b.example", "c.test"):
        listed(name)
    sandbox.faults.answer("GET", r"\.example$", 429, times=None)
    watch_registries()
    assert [request.status for request in sandbox.requests] == [429, 200]


def test_a_name_in_hand_over_is_expected_to_move(shop, listed, look_after):
    listed()
    watch_registries()
    shop.paid_order()
    shop.registry.lose(NAME)
    look_after(days=7)
    assert standing() == ("listed", "")


def test_a_watched_name_can_still_be_deleted(shop, listed):
    listed(days=20)
    watch_registries()
    warn_of_expiry()
    assert bulk.remove(Domain.objects.all()) == 1


@pytest.mark.parametrize("mishap", ["lose", "drop"])
def test_a_paid_order_stops_when_the_registry_shows_its_name_gone(shop, listed, look_after, mishap):
    listed()
    watch_registries()
    shop.paid_order(three_d_secure=False)
    getattr(shop.registry, mishap)(NAME)
    look_after(days=7)
    shop.drain()
    assert "name_gone" in shop.reasons()
