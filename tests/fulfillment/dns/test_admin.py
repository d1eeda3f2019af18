"""Pointing names from Domains."""

import pytest
from django.contrib.auth.models import Permission

from catalog.models import Domain
from fulfillment.dns.admin import actions
from fulfillment.dns.checking import check_dns
from fulfillment.dns.models import NameserverChange
from orders.models import ReviewCase
from tests.support.forms import form_on
from tests.support.shop import NAME

DOMAINS = "/admin/catalog/domain/"
OURS = ("ns1.shop.example", "ns2.shop.example")


@pytest.fixture
def portfolio(shop):
    for name in (NAME, "signed.example", "mail.example", "shop.example"):
        shop.list(name)
    shop.list("by-hand.example", registrar="gandi", manual=True)
    shop.paid_order("paid.example")
    shop.sandbox.resolver.records = {
        ("signed.example", "DS"): [f"1 13 2 {'ab' * 32}"],
        ("mail.example", "MX"): ["10 mx.mail.example."],
        ("by-hand.example", "A"): None,
    }
    check_dns()


def choose(client, action, query=""):
    everything = {"action": action, "index": 0, "select_across": 1, "_selected_action": 0}
    return client.post(DOMAINS + query, everything)


def said(page):
    return " ".join(page.text.split())


def found(client, value):
    return [domain.name for domain in client.get(DOMAINS, {"dns": value}).context["cl"].result_list]


def pointed(shop):
    return sorted(name for name, record in shop.registry.state.names.items() if record.nameservers == OURS)


def test_the_seller_previews_points_and_puts_back(admin_client, shop, portfolio):
    page = choose(admin_client, "change_nameservers")
    for words in (
        "The shop can change 3",
        "It leaves out 2 that are paid for",
        "1 for you to change at the registrar",
        "Found on 1: signed.example",
        "Mail is set up on 1: mail.example",
        "For 1 name, the shop cannot tell",
    ):
        assert words in said(page)
    assert not NameserverChange.objects.exists()

    form = form_on(page, "hosts")
    assert "Left as they are: 5" in form.send().text
    form.send()
    assert (found(admin_client, "waiting"), NameserverChange.objects.get().version) == ([NAME], 1)
    shop.wait(minutes=1)
    assert pointed(shop) == found(admin_client, "done") == [NAME]

    page = choose(admin_client, "put_back_nameservers")
    assert "ns1.namecom.example, ns2.namecom.example" in page.text
    form_on(page, "seen").send()
    shop.wait(minutes=1)
    assert pointed(shop) == []
    assert "Nameservers: put back" in admin_client.get(DOMAINS).text


def test_names_with_dnssec_or_mail_are_changed_only_on_request(admin_client, shop, portfolio):
    form_on(choose(admin_client, "change_nameservers", "?dns=elsewhere"), "hosts").send(despite_risk="on")
    shop.wait(minutes=1)
    assert pointed(shop) == [NAME, "mail.example", "signed.example"]


def test_the_names_to_change_by_hand_can_be_downloaded(admin_client, portfolio):
    file = form_on(choose(admin_client, "change_nameservers"), "hosts").send(download="yes")
    _headings, row = b"".join(file.streaming_content).decode().splitlines()
    assert "by-hand.example" in row and "gandi" in row
    assert not NameserverChange.objects.exists()


def test_bad_hosts_or_an_old_page_change_nothing_and_keep_what_was_typed(admin_client, shop):
    shop.list()
    form = form_on(choose(admin_client, "change_nameservers"), "hosts")
    page = form.send(hosts="ns1.a.example <b>")
    assert "“&lt;b&gt;” is not the name of a nameserver" in page.text
    shop.list("new.example")
    page = form_on(page, "hosts").send(hosts="a.a.example b.a.example")
    assert "changed after you saw them" in page.text
    assert form_on(page, "hosts").fields["hosts"] == "a.a.example b.a.example"
    assert not NameserverChange.objects.exists()


def test_a_names_page_says_why_its_change_was_refused(admin_client, shop):
    domain = shop.list()
    shop.sandbox.faults.answer("POST", ":setNameservers", 400)
    form_on(choose(admin_client, "change_nameservers"), "hosts").send()
    shop.drain()
    page = admin_client.get(f"{DOMAINS}{domain.pk}/change/")
    assert "<strong>not changed</strong>. The registrar answered 400." in said(page)
    assert "Nameservers were not changed" in admin_client.get("/admin/").text
    case = admin_client.get(f"/admin/orders/reviewcase/{ReviewCase.objects.get().pk}/").text
    assert NAME in case and "The registrar answered 400." in case


def test_findings_show_in_the_list_and_at_home_and_cannot_tell_is_kept_apart(admin_client, shop, portfolio):
    assert found(admin_client, "elsewhere") == [NAME, "mail.example", "signed.example"]
    listing = admin_client.get(DOMAINS).text.replace("\xa0", " ")
    assert [listing.count(f"<small>{note}<") for note in ("Does not point here", "DNS: cannot tell")] == [
        3,
        1,
    ]
    assert (found(admin_client, "unclear"), found(admin_client, "nonsense")) == (["by-hand.example"], [])
    assert '?dns=elsewhere">See all (3)' in admin_client.get("/admin/").text

    shop.registry[NAME].nameservers = OURS
    choose(admin_client, "check_dns_again")
    shop.drain()
    assert found(admin_client, "here") == [NAME]


def test_the_records_to_set_are_shown_to_staff_who_see_names_and_they_can_change_none(client, shop, settings):
    settings.LANDER_ADDRESSES = ["2001:db8::1"]
    shop.list()
    viewer = shop.staff()
    viewer.is_superuser = False
    viewer.save()
    client.force_login(viewer)
    assert client.get(f"{DOMAINS}dns/").status_code == 403
    viewer.user_permissions.add(Permission.objects.get(codename="view_domain"))
    page = client.get(f"{DOMAINS}dns/")
    assert "<td>AAAA</td><td><code>2001:db8::1</code>" in page.text and OURS[0] in page.text
    assert "New nameservers" not in choose(client, "change_nameservers").text


def test_a_name_that_was_checked_and_pointed_can_still_be_deleted(admin_client, shop):
    shop.list()
    check_dns()
    form_on(choose(admin_client, "change_nameservers"), "hosts").send()
    form_on(choose(admin_client, "remove"), "seen").send()
    shop.drain()
    assert (Domain.objects.count(), pointed(shop)) == (0, [])


def test_too_many_names_are_refused_at_once(admin_client, portfolio, monkeypatch):
    monkeypatch.setattr(actions, "MOST_NAMES", 5)
    assert "at most 5 names" in admin_client.get(choose(admin_client, "change_nameservers").url).text
