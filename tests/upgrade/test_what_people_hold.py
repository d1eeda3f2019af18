"""What the release stored or gave out still opens. Tokens and discount codes are among the answers."""

import base64
import csv
import time

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.core.management import call_command
from django.test import Client

from tests.support.forms import form_on, forms_on
from tests.upgrade.people import api_of, browser_of, code_shown_to
from tests.upgrade.recorded import ANSWERS, ORDERS, SECRETS

# What waits for these two is no longer true: that a paid order has expired, and that a push awaits its buyer.
OVERTAKEN = {"paid-late@example.com", "sold-on-staffs-word@example.com"}


def exported(capsys):
    capsys.readouterr()
    call_command("export_domains")
    return {row["domain"]: row for row in csv.DictReader(capsys.readouterr().out.splitlines())}


def sign_in(email, password):
    page = Client().get("/admin/login/")
    return form_on(page, "password").send(login=email, password=password)


def test_the_audit_passes_before_any_worker_has_run(shop):
    call_command("audit")


def test_old_sessions_open_the_page_of_every_order_and_case(shop):
    browsers = {who: browser_of(who) for who, _, _ in ANSWERS["pages"]}
    for who, address, word in ANSWERS["pages"]:
        page = browsers[who].get(address)
        assert page.status_code == 200 and word in page.text, f"{who} opens {address}"


def test_waiting_mails_and_exports_are_sent_and_old_ones_are_not_sent_again(shop):
    shop.catch_up()
    shop.wait(minutes=3)
    mailed = {address for message in shop.inbox() for address in message.to}
    assert mailed >= set(ANSWERS["mailed"]) - OVERTAKEN
    assert not mailed & {"sold-long-ago@example.com", "refunded@example.com", "expired@example.com"}
    sent = [f"{each['type']} {each['data']['domain']}" for each in shop.sandbox.analytics.webhook.raw]
    assert sorted(sent) == ANSWERS["exported"]


def test_only_the_open_private_link_sells_and_at_its_price(shop):
    lead = browser_of("lead")
    forms = {
        kind: [form for form in forms_on(lead.get(address)) if "amount_minor" in form.fields]
        for kind, address in SECRETS["links"].items()
    }
    assert [kind for kind in forms if forms[kind]] == ["open"]
    checkout = forms["open"][0].send(follow=False, terms="on").url
    assert shop.stripe.sessions[checkout.rpartition("/")[2]]["amount_total"] == 120_000


def test_an_invitation_still_sets_a_password(shop):
    page = Client().get(SECRETS["invitation"], follow=True)
    form_on(page, "new_password1").send(
        new_password1="a fresh long phrase", new_password2="a fresh long phrase"
    )
    assert "_auth_user_id" in sign_in("invited@example.com", "a fresh long phrase").client.session


def test_an_import_preview_can_be_confirmed(shop):
    page = browser_of("owner").get(SECRETS["preview"])
    assert page.status_code == 200
    form_on(page, SECRETS["preview"]).send()
    names = api_of(None).get("/api/v1/domains/?limit=200").json()["results"]
    prices = {name["domain"]: name["amount_minor"] for name in names}
    assert (prices["imported.example"], prices["repriced.example"]) == (90_000, 250_000)


def test_every_secret_can_be_read_and_outlives_its_old_key(shop, settings):
    call_command("rotate_keys")
    settings.ENCRYPTION_KEYS = settings.ENCRYPTION_KEYS[:1]

    call_command("sync_custody")  # fails unless each account's credentials are taken
    for buyer in ("code-ready", "code-shown"):
        assert code_shown_to(buyer) == shop.registry[ORDERS[buyer]["domain"]].code
    authenticator = TOTP(base64.b32decode(SECRETS["totp"]), 6, SHA1(), 30)
    second_step = sign_in("owner@example.com", SECRETS["password"])
    home = form_on(second_step, "code").send(code=authenticator.generate(time.time()).decode())
    assert home.wsgi_request.path == "/admin/"


def test_names_that_the_sync_withheld_come_back_as_the_seller_left_them(shop, capsys):
    wanted = {
        "withheld-listed.example": ("listed", "Ask the broker first."),
        "withheld-unlisted.example": ("unlisted", "Kept for a lead."),
        "withheld-expiring.example": ("listed", ""),
    }
    for name in wanted:
        shop.registry.register(name)
    call_command("sync_custody")
    names = exported(capsys)
    assert {name: (names[name]["status"], names[name]["status_note"]) for name in wanted} == wanted
    assert names["orphan.example"]["status"] == "withheld"
    assert names["unlisted.example"]["status_note"] == "Not before spring."
