"""A second tap on any sign-in form, however it falls, ends where one tap would."""

import re
from copy import deepcopy
from dataclasses import replace

import httpx
import pytest
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.core import mail
from django.test import Client

from config.owners import make_owner
from orders.people import user_for
from storefront.invitations import invite
from tests.storefront.test_in_a_browser import visit  # noqa: F401
from tests.storefront.test_signing_in import OWNER, PASSWORD, landing, totp
from tests.storefront.visitors import BUYER, mailed_code, words
from tests.support.forms import form_on
from tests.support.threads import at_once

NEW_PASSWORD = {"new_password1": PASSWORD, "new_password2": PASSWORD}


def twin_of(form):
    twin = Client(enforce_csrf_checks=True)
    twin.cookies = deepcopy(form.client.cookies)
    return replace(form, client=twin)


def with_the_new_cookies(form, **typed):
    form.send(follow=False, **typed)
    return form.send(**typed)


def with_the_old_cookies(form, **typed):
    """The browser has thrown the first answer away."""
    twin_of(form).send(follow=False, **typed)
    return form.send(**typed)


def at_the_same_time(form, **typed):
    lost = twin_of(form)
    return at_once(lambda: lost.send(follow=False, **typed), lambda: form.send(**typed))[1]


@pytest.fixture(params=[with_the_new_cookies, with_the_old_cookies, at_the_same_time])
def twice(request, db):
    return request.param


@pytest.fixture
def client():
    return Client(enforce_csrf_checks=True)


@pytest.fixture
def secret(db, settings):
    settings.STAFF_NEED_TOTP = True
    TOTP.activate(make_owner(OWNER, PASSWORD), secret := generate_totp_secret())
    return secret


@pytest.fixture
def invitation(shop):
    invite(user_for(OWNER))
    shop.drain()
    return re.search(r"/accounts/invitation/\S+", shop.inbox()[-1].body)[0]


def test_a_buyer_gets_one_code_and_is_signed_in(twice, client):
    page = twice(form_on(client.get("/accounts/login/?next=/orders/"), "email"), email=BUYER)
    page = twice(form_on(page, "code"), code=mailed_code())
    assert (page.status_code, page.wsgi_request.path, len(mail.outbox)) == (200, "/orders/", 1)


def test_staff_give_their_password_and_their_totp(twice, client, secret):
    page = twice(form_on(client.get("/admin/", follow=True), "login"), login=OWNER, password=PASSWORD)
    page = twice(form_on(page, "code"), code=totp(secret))
    assert (page.status_code, page.wsgi_request.path) == (200, "/admin/")


def test_an_invitee_sets_a_password_signs_in_and_enrols(twice, client, invitation, settings):
    settings.STAFF_NEED_TOTP = True
    page = twice(form_on(client.get(invitation, follow=True), "new_password1"), **NEW_PASSWORD)
    assert words(page).count("Your password is set") == 1
    page = twice(form_on(page, "login"), login=OWNER, password=PASSWORD)
    page = twice(form_on(page, "password"), password=PASSWORD)
    page = twice(form_on(page, "code"), code=totp(page.context["form"].secret))
    assert "Recovery Codes" in words(page)
    assert landing(client) == "/admin/"


def test_of_two_people_with_one_invitation_one_sets_the_password(invitation):
    forms = [form_on(Client().get(invitation, follow=True), "new_password1") for _ in range(2)]
    pages = at_once(*(lambda form=form: form.send(**NEW_PASSWORD) for form in forms))
    assert sorted("no longer works" in page.text for page in pages) == [False, True]


def double_tap(tab, label):
    """The shop acts on the first tap, and the second is made before its answer reaches the browser."""
    held = []
    tab.route(
        "**/*", lambda route: held.append(route) if route.request.method == "POST" else route.fallback()
    )
    button = tab.get_by_role("button", name=label)
    button.evaluate("button => { button.click(); setTimeout(() => button.click(), 300) }")
    while len(held) < 2:
        tab.wait_for_timeout(50)
    first = held[0].request
    cookies = "; ".join(f"{each['name']}={each['value']}" for each in tab.context.cookies())
    headers = {"Cookie": cookies, "Content-Type": first.headers["content-type"]}
    assert httpx.post(first.url, content=first.post_data, headers=headers).status_code == 302
    with tab.expect_navigation():
        held[1].fallback()
    tab.unroute("**/*")


def test_in_a_browser_a_buyer_taps_twice_goes_back_and_corrects_the_address(visit):  # noqa: F811
    tab = visit()
    tab.goto("/orders/")
    tab.get_by_label("E-mail").fill("byuer@example.com")
    double_tap(tab, "E-mail me a code")
    tab.go_back()
    tab.get_by_label("E-mail").fill(BUYER)
    double_tap(tab, "E-mail me a code")
    tab.get_by_label("Code").fill(mailed_code())
    double_tap(tab, "Sign in")
    assert tab.get_by_role("heading", level=1).inner_text() == "Your orders"
    assert [message.to for message in mail.outbox] == [["byuer@example.com"], [BUYER]]


def test_in_a_browser_staff_tap_twice_at_every_step(visit, secret, invitation):  # noqa: F811
    tab = visit()
    tab.goto(invitation)
    for field in NEW_PASSWORD:
        tab.locator(f"[name={field}]").fill(PASSWORD)
    double_tap(tab, "Set the password")
    tab.get_by_label("E-mail").fill(OWNER)
    tab.get_by_label("Password").fill(PASSWORD)
    double_tap(tab, "Sign in")
    tab.get_by_label("Code").fill(totp(secret))
    double_tap(tab, "Sign In")
    assert tab.url.endswith("/admin/")
