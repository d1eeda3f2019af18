import re
from datetime import UTC, date, datetime, timedelta

import httpx
import pytest
import time_machine
from django.db import Error as DatabaseError
from django.utils import timezone

from catalog import bulk
from catalog.models import DailyVisits, Domain, Interest
from catalog.visits import add_visits, forget_old_visits
from config.local.ports import LOOPBACK, require_free
from config.process_types import answers
from sandbox.server import Sandbox
from tests.config.commands import background, eventually
from tests.seller.choices import choose
from tests.storefront.landers.conftest import CHROME
from tests.storefront.landers.test_serving import NAME, add, database_down


def counted():
    return list(DailyVisits.objects.order_by("day").values_list("day", "visits"))


def test_visits_are_counted_for_each_day_of_the_shops_time_zone(web):
    add()
    choose(time_zone="Asia/Tokyo")
    for hour, visits in ((10, 2), (11, 1), (16, 4)):
        with time_machine.travel(datetime(2027, 3, 1, hour, tzinfo=UTC)):
            for _ in range(visits):
                web.get()
            web.landers.tally.save()
    assert counted() == [(date(2027, 3, 1), 3), (date(2027, 3, 2), 4)]
    assert Interest.objects.get().visits == 7


@pytest.mark.parametrize(
    "request_",
    [
        {"user_agent": "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"},
        {"user_agent": "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; GPTBot/1.2)"},
        *({"user_agent": agent} for agent in ("curl/8.5.0", "", CHROME * 10)),
        *({"path": path} for path in ("/robots.txt", "/favicon.ico", "/old", "/?look=bold")),
        {"method": "HEAD"},
        {"accept": "image/avif,image/webp,*/*;q=0.8"},
        {"sec_purpose": "prefetch"},
    ],
)
def test_crawlers_and_what_is_no_visit_are_served_and_not_counted(web, request_):
    add()
    assert web.get(**request_).status_code in (200, 302)
    web.landers.tally.save()
    assert counted() == []


def test_a_flood_of_new_agents_is_judged_only_for_a_while_and_known_browsers_still_count(web):
    add()
    web.get()
    for number in range(1000):
        web.get(user_agent=f"{number} {'a' * 390}")
    web.landers.tally.save()
    during = Interest.objects.get().visits
    web.get()
    web.get(user_agent=CHROME.replace("140", "141"))
    web.landers.tally.save()
    assert during < 1000
    assert Interest.objects.get().visits == during + 2


def test_visits_during_an_outage_are_saved_after_it(web):
    add()
    web.get()
    with database_down():
        web.later()
        with pytest.raises(DatabaseError):
            web.landers.tally.save()
    web.landers.tally.save()
    web.landers.tally.save()
    assert Interest.objects.get().visits == 2


def test_a_visited_name_can_be_deleted_and_its_visits_go_with_it(web):
    add()
    web.get()
    web.landers.tally.save()
    web.get()
    assert bulk.remove(Domain.objects.all()) == 1
    web.landers.tally.save()
    assert (counted(), Interest.objects.count()) == ([], 0)


def test_visits_leave_the_total_after_a_year(db):
    domain, today = add(), date(2027, 3, 1)
    for age, visits in ((400, 1), (365, 10), (364, 100)):
        add_visits(today - timedelta(days=age), {domain.pk: visits})
    forget_old_visits(today)
    assert (counted(), Interest.objects.get().visits) == ([(today - timedelta(days=364), 100)], 100)


def test_domains_sorts_by_visits_and_by_expiry_and_a_names_page_has_its_chart(admin_client):
    today = timezone.localdate()
    busy = add("busy.example", expires_on=today + timedelta(days=90))
    calm = add("calm.example", expires_on=today + timedelta(days=30))
    add("none.example")
    add_visits(today, {busy.pk: 1200, calm.pk: 3})
    add_visits(today - timedelta(days=40), {busy.pk: 600})

    def order(query):
        page = admin_client.get(f"/admin/catalog/domain/?{query}")
        return [domain.name[:4] for domain in page.context["cl"].result_list]

    assert order("o=-7") == order("o=-7&q=example") == ["busy", "calm", "none"]
    assert order("o=7") == ["none", "calm", "busy"]
    assert order("o=6") == ["calm", "busy", "none"]
    Interest.objects.filter(domain=calm).update(offers=2, best_offer_minor=5000, best_offer_currency="USD")
    assert order("o=-8")[0] == order("o=-9")[0] == "calm"
    Interest.objects.filter(domain=busy).update(best_offer_minor=7000, best_offer_currency="JPY")
    assert order("o=-9") == order("o=9")[::-1] == ["calm", "busy", "none"]
    assert ">$50<" in admin_client.get("/admin/catalog/domain/").text
    page = admin_client.get(f"/admin/catalog/domain/{busy.pk}/change/").text
    assert re.findall(r'height="(\d+)"><title>[^<]*: ([\d,]+)', page) == [("60", "600"), ("120", "1,200")]
    assert "<strong>1,200</strong> in the last 30 days" in page and "<strong>1,800</strong>" in page
    assert "http://busy.example.localhost:8000/" in page


@pytest.mark.slow
def test_real_web_processes_follow_a_change_and_lose_no_visit_at_an_orderly_stop(db, settings, tmp_path):
    add()
    port = require_free(LOOPBACK, 0)

    def visit(agent):
        headers = {"Host": NAME, "User-Agent": agent}
        return httpx.get(f"http://{LOOPBACK}:{port}/", headers=headers, trust_env=False, timeout=60).text

    with Sandbox() as sandbox:
        shared = {
            "DATABASE_URL": settings.DATA_FOLDER.database_url,
            "REDIS_URL": f"unix://{tmp_path}/down.sock",
            "STRIPE_API_BASE": sandbox.url,
            "STRIPE_SECRET_KEY": "sk_test_serve",
            "STRIPE_WEBHOOK_SECRET": sandbox.stripe.webhook_secret,
        }
        with background(tmp_path, "serve", "--port", port, "--only", "web", **shared):
            eventually(lambda: answers(f"http://{LOOPBACK}:{port}/readyz"))
            assert "$2,400" in visit(CHROME)
            eventually(counted)
            Domain.objects.update(price_minor=150_000)
            eventually(lambda: "$1,500" in visit("curl/8"))
            for _ in range(9):
                visit(CHROME)
    assert Interest.objects.get().visits == 10
