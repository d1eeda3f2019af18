import re
from datetime import timedelta
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import connection
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families
from redis import Redis

from config.housekeeping import tidy_up
from core.outbox import broker
from orders.cases import open_case
from orders.models import ReviewCase, Shop
from orders.people import user_for
from orders.reasons import Reason
from payments.collecting import unpaid
from payments.models import Event
from payments.stripe.webhooks import counters
from payments.stripe.webhooks.counters import Trouble
from reconciliation.health import alerts, queue_ages
from reconciliation.models import Run
from storefront.models import ApiToken

BEARER = {"Authorization": "Bearer metrics-token"}
FIVE_MINUTES = timedelta(minutes=5)


@pytest.fixture(autouse=True)
def _token(settings):
    settings.METRICS_TOKEN = "metrics-token"


def scrape(client):
    response = client.get("/metrics", headers=BEARER)
    assert response.status_code == 200
    families = text_string_to_metric_families(response.text)
    samples = (sample for family in families for sample in family.samples)
    return {":".join([sample.name, *sample.labels.values()]): sample.value for sample in samples}


def forge(client):
    assert client.post("/webhooks/stripe/", b"{}", content_type="application/json").status_code == 400


def alarms():
    return [alert.key for alert in alerts()]


def test_metrics_are_not_public(shop, client, settings):
    for header in ("", "Bearer wrong", "Bearer é", "metrics-token"):
        assert client.get("/metrics", headers={"Authorization": header}).status_code == 401
    settings.METRICS_TOKEN = ""
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 401
    client.force_login(user_for("buyer@example.com"))
    assert client.get("/metrics").status_code == 401
    client.force_login(shop.staff())
    assert client.get("/metrics").status_code == 200


def test_metrics_count_each_trouble_apart_and_show_work_cases_and_the_last_sweep(shop, client, reconcile):
    shop.paid_order(amount=100)
    run = reconcile()
    forge(client)
    shop.seal("two.example")
    shop.clock.shift(timedelta(minutes=3))
    seen = scrape(client)
    assert seen["domainseal_webhook_bad_signatures_total"] == 1
    assert seen["domainseal_webhook_storage_failures_total"] == 0
    assert seen["domainseal_oldest_due_work_seconds:notifications"] >= 180
    assert seen["domainseal_oldest_due_work_seconds:fulfillment"] == 0
    assert (seen["domainseal_open_cases:amount_mismatch"], seen["domainseal_open_cases:dispute"]) == (1, 0)
    assert seen["domainseal_last_good_sweep_timestamp_seconds"] == pytest.approx(
        run.finished_at.timestamp(), abs=1
    )


def test_the_counters_are_still_served_when_the_database_is_down(shop, stripe, client, monkeypatch, tmp_path):
    paid = shop.pay(shop.order())
    with monkeypatch.context() as patch:
        connection.close()
        patch.setitem(connection.settings_dict, "HOST", str(tmp_path))
        patch.setitem(connection.settings_dict["OPTIONS"], "host", str(tmp_path))
        assert stripe.deliver(paid) == [503]
        seen = scrape(client)
    assert (seen["domainseal_database_up"], seen["domainseal_webhook_storage_failures_total"]) == (0, 1)
    assert "domainseal_overdue_cases" not in seen
    assert alarms() == ["storage_failures"]


def test_a_redis_that_is_full_counts_as_down(shop, client, settings, monkeypatch):
    monkeypatch.setattr(broker, "PAUSE_AFTER_FAILURE", 0)
    with Redis.from_url(settings.REDIS_URL) as redis:
        redis.config_set("maxmemory", 1)
        try:
            assert (redis.ping(), scrape(client)["domainseal_redis_up"]) == (True, 0)
        finally:
            redis.config_set("maxmemory", 0)
    assert scrape(client)["domainseal_redis_up"] == 1


def test_the_example_alert_rules_name_only_metrics_that_exist(shop, client):
    rules = (Path(__file__).parents[2] / "deploy/alerts.yml").read_text()
    assert set(re.findall(r"domainseal_\w+", rules)) == {name.partition(":")[0] for name in scrape(client)}


def test_a_healthy_shop_has_no_alert_and_asking_is_cheap(shop, django_assert_max_num_queries):
    shop.paid_order()
    with django_assert_max_num_queries(10):
        assert alerts() == []


def test_bad_signatures_raise_an_alert_only_when_they_go_on(shop, client):
    for _ in range(20):
        forge(client)
    assert alarms() == []
    for _ in range(2):
        shop.clock.shift(FIVE_MINUTES)
        forge(client)
    assert alarms() == ["bad_signatures"]
    shop.clock.shift(timedelta(hours=1))
    assert alarms() == []


def test_an_event_of_the_other_mode_raises_an_alert(shop):
    shop.deliver(shop.pay(shop.order()).altered(livemode=True))
    assert alarms() == ["misconfigured_events"]


def test_payments_that_no_webhook_announces_raise_an_alert_until_the_webhooks_come(shop):
    polled, returned = shop.order(), shop.order("two.example")
    shop.pay(polled)
    shop.pay(returned)
    unpaid.buyer_returned(returned)
    shop.wait(minutes=5)
    assert alarms() == []
    shop.wait(minutes=10)
    assert alarms() == ["unannounced_payments"]
    shop.catch_up()
    assert alarms() == []


def test_a_worker_that_takes_no_work_shows_in_the_age_of_its_queue(shop):
    shop.seal()
    shop.clock.shift(timedelta(minutes=11))
    shop.drain("payments")
    assert queue_ages()["notifications"] > timedelta(minutes=11) > queue_ages()["payments"]
    assert [alert.title for alert in alerts()] == ["Work is not being done: notifications"]


def test_work_that_keeps_failing_raises_an_alert(shop, sandbox):
    shop.order()
    sandbox.faults.answer("*", "^/v1/", 503, times=None)
    shop.wait(minutes=70)
    (alert,) = alerts()
    assert (alert.key, "Stripe answered 503" in alert.advice) == ("failing_work", True)


def test_going_without_a_good_sweep_raises_an_alert(shop, reconcile):
    shop.seal()
    shop.wait(hours=13)
    assert alarms() == ["no_recent_sweep"]
    reconcile()
    assert alarms() == []


def test_each_alert_gets_its_own_mail_at_most_once_in_twelve_hours(shop, with_beat, reconcile):
    reconcile()
    shop.clock.move_to((timezone.now() + timedelta(days=1)).replace(hour=11, minute=40))
    reconcile()
    Shop.objects.update(releases_paused=True)
    counters.count(Trouble.STORAGE_FAILURE)
    with_beat(step=FIVE_MINUTES, minutes=40)
    assert sorted(message.subject for message in shop.inbox()) == [
        "[TEST] DomainSeal: Genuine webhooks could not be stored in the last hour",
        "[TEST] DomainSeal: Releases are paused",
    ]
    with_beat(step=timedelta(hours=3), hours=12)
    assert [message.subject for message in shop.inbox()[2:]] == ["[TEST] DomainSeal: Releases are paused"]


def test_old_event_bodies_are_pruned_but_still_deduplicate_and_waiting_ones_are_kept(shop, stripe, settings):
    order = shop.order()
    shop.deliver(old := shop.pay(order))
    stripe.deliver(waiting := shop.pay(shop.order("two.example")))
    shop.clock.shift(timedelta(days=settings.EVENT_BODY_DAYS - 1))
    tidy_up()
    assert not Event.objects.filter(body="").exists()

    shop.clock.shift(timedelta(days=2))
    tidy_up()
    assert (Event.objects.get(pk=old.id).body, bool(Event.objects.get(pk=waiting.id).body)) == ("", True)
    shop.deliver(old)
    assert shop.tally(order) == (2, 1, 1, 1)


def test_expired_sessions_and_old_uneventful_runs_are_cleared(shop, client, with_beat):
    client.force_login(shop.staff())
    with_beat(hours=1)
    full, _events = Run.objects.order_by("pk")
    shop.clock.shift(timedelta(days=31))
    tidy_up()
    assert (Session.objects.count(), list(Run.objects.all())) == (0, [full])


def test_an_address_that_never_signed_in_is_forgotten(shop, client):
    shop.order()
    client.force_login(user_for("visitor@example.com"))
    ApiToken.issue(user_for("program@example.com"))
    User.objects.create(username="invited@example.com", is_staff=True)
    User.objects.create(username="shut-out@example.com", is_active=False)
    open_case(Reason.AUDIT, "rule", evidence={})
    ReviewCase.objects.update(assignee=user_for("former-staff@example.com"))
    kept = set(User.objects.all())
    user_for("mistyped@example.com")
    shop.clock.shift(timedelta(days=31))
    kept.add(user_for("just-now@example.com"))
    tidy_up()
    assert set(User.objects.all()) == kept
