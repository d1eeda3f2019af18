import re
import socket
import time

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.contrib.auth.models import Group, Permission, User
from django.core import mail
from django.test import Client

from config.owners import make_owner
from core.outbox.models import Job
from orders.people import user_for
from storefront.models import SignInCode
from tests.storefront.visitors import BUYER, mailed_code, sign_in_by_code, signed_in, words

OWNER, PASSWORD = "owner@example.com", "correct horse battery"
USERS = "/admin/auth/user/"


@pytest.fixture
def owner(db):
    return make_owner(OWNER, PASSWORD)


def sign_in_by_password(client, email=OWNER, password=PASSWORD):
    return client.post("/admin/login/", {"login": email, "password": password}, follow=True)


def landing(client, address="/admin/"):
    return client.get(address, follow=True).request["PATH_INFO"]


def totp(secret):
    return format_hotp_value(hotp_value(secret, int(time.time()) // 30))


def test_a_new_buyer_signs_in_by_code_and_returns_to_where_they_were(db, client):
    response = sign_in_by_code(client, "Buyer@Example.com", "/accounts/login/?next=/terms/")
    assert response.url == "/terms/"
    assert User.objects.get() == user_for(BUYER)
    assert client.get("/orders/").status_code == 200
    assert mail.outbox[0].subject.startswith("[TEST]")


@pytest.mark.parametrize(
    ("typed", "mailed"),
    [
        ("\u202aBuyer@example.com\u202c", BUYER),
        ("buyer@example.com\u200b ", BUYER),
        ("buyer@faß.example", "buyer@xn--fa-hia.example"),
        ("buyer@exam\ufffdple.com", None),
        ("buyer@", None),
    ],
)
def test_an_address_has_one_spelling_or_is_refused(db, client, typed, mailed):
    response = client.post("/accounts/login/", {"email": typed})
    assert [message.message()["To"] for message in mail.outbox] == ([mailed] if mailed else [])
    assert ("Enter a valid email address" in response.text) == (mailed is None)


def test_signing_in_never_leads_to_another_site(db, client):
    assert sign_in_by_code(client, start="/accounts/login/?next=https://example.org/").url == "/orders/"


def test_the_form_does_not_tell_who_is_known(owner):
    user_for(BUYER)
    pages = {
        words(Client().post("/accounts/login/", {"email": email}, follow=True)).replace(email, "")
        for email in [BUYER, OWNER, "new@example.com"]
    }
    assert len(pages) == 1
    assert len(mail.outbox) == 3


def test_three_wrong_guesses_end_the_code(db, client):
    confirm = client.post("/accounts/login/", {"email": BUYER}).url
    for code in ["A", "B", "C", mailed_code()]:
        client.post(confirm, {"code": code})
    assert landing(client, "/orders/") == "/accounts/login/"


def test_a_code_ends_after_ten_minutes(db, client, clock):
    confirm = client.post("/accounts/login/", {"email": BUYER}).url
    clock.shift(601)
    client.post(confirm, {"code": mailed_code()})
    assert landing(client, "/orders/") == "/accounts/login/"


def test_a_mail_server_that_is_down_is_explained(db, client, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings.EMAIL_HOST, settings.EMAIL_PORT = deaf.getsockname()
        assert "We could not send the code" in words(client.post("/accounts/login/", {"email": BUYER}))
    assert not SignInCode.objects.exists()


def test_a_deactivated_buyer_cannot_sign_in(db, client):
    User.objects.filter(pk=user_for(BUYER).pk).update(is_active=False)
    sign_in_by_code(client)
    assert landing(client, "/orders/") == "/accounts/login/"


def test_an_e_mail_code_never_opens_the_admin_but_the_password_does(owner, client):
    sign_in_by_code(client, OWNER)
    assert landing(client, "/orders/") == "/orders/"
    assert landing(client) == landing(client, USERS) == "/admin/login/"
    assert landing(client, "/accounts/2fa/totp/activate/") == landing(client, "/metrics") == "/admin/login/"
    assert sign_in_by_password(client).request["PATH_INFO"] == "/admin/"


def test_a_buyer_made_staff_does_not_bring_their_session_along(db, client):
    sign_in_by_code(client)
    User.objects.update(is_staff=True, is_superuser=True)
    assert landing(client) == "/admin/login/"


@pytest.mark.parametrize("page", ["signup", "password/reset", "password/set", "email"])
def test_a_mailbox_gives_no_way_to_a_password_or_another_address(buyer, page):
    assert buyer.get(f"/accounts/{page}/").status_code == 404


def test_live_staff_must_enrol_and_then_always_give_a_totp(owner, client, settings, clock):
    settings.STAFF_NEED_TOTP = True
    earlier = Client()
    sign_in_by_password(earlier)
    sign_in_by_password(client)
    assert client.get("/admin/").url.startswith("/accounts/2fa/totp/activate/")

    client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    secret = client.get("/accounts/2fa/totp/activate/").context["form"].secret
    enrolled = client.post("/accounts/2fa/totp/activate/", {"code": totp(secret)}, follow=True)
    assert "Recovery Codes" in words(enrolled)
    assert landing(client) == "/admin/"
    earlier.post("/accounts/reauthenticate/", {"password": PASSWORD})
    for page in ("/admin/", "/metrics", "/accounts/2fa/recovery-codes/", "/accounts/2fa/totp/deactivate/"):
        assert landing(earlier, page) == "/accounts/2fa/reauthenticate/"

    clock.shift(60)
    later = Client()
    assert sign_in_by_password(later).request["PATH_INFO"] == "/accounts/2fa/authenticate/"
    assert landing(later) == "/admin/login/"
    later.post("/accounts/2fa/authenticate/", {"code": totp(secret)})
    assert landing(later) == "/admin/"


def test_an_owner_invites_staff_by_a_link_that_works_once(shop, admin_client, client):
    group = Group.objects.get_or_create(name="Support")[0]
    known = user_for("helper@example.com")
    admin_client.post(USERS + "add/", {"address": "Helper@example.com", "groups": [group.pk]})
    shop.drain()
    link = re.search(r"/accounts/invitation/\S+", shop.inbox()[-1].body)[0]
    assert link.split("/")[-2] not in str(list(Job.objects.values()))

    sign_in_by_code(Client(), known.email)
    client.post(client.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert sign_in_by_password(client, known.email).request["PATH_INFO"] == "/admin/"
    known.refresh_from_db()
    assert (list(known.groups.all()), known.is_superuser) == ([group], False)
    assert "no longer works" in words(Client().get(link, follow=True))


def test_an_owner_replaces_a_lost_password_and_authenticator(shop, owner, admin_client, client):
    sign_in_by_password(client)
    Authenticator.objects.create(user=owner, type="totp", data={})
    for action in ["invite_again", "forget_authenticator"]:
        admin_client.post(USERS, {"action": action, "_selected_action": [owner.pk]})
    shop.drain()
    assert landing(client) == "/admin/login/"
    assert shop.inbox()[-1].to == [OWNER]
    assert not Authenticator.objects.exists()


def test_only_an_owner_manages_people_and_never_themselves(owner):
    helper = user_for("helper@example.com")
    User.objects.filter(pk=helper.pk).update(is_staff=True)
    helper.user_permissions.set(Permission.objects.filter(codename__endswith="_user"))
    for address in [USERS, USERS + "add/", f"{USERS}{helper.pk}/change/"]:
        assert signed_in(helper.email).get(address).status_code == 403
        assert signed_in(OWNER).get(address).status_code == 200
    assert signed_in(OWNER).get(f"{USERS}{owner.pk}/change/").status_code == 200
    assert signed_in(OWNER).post(f"{USERS}{owner.pk}/change/").status_code == 403


def test_a_user_with_orders_cannot_be_deleted(shop, admin_client):
    customer, passer_by = shop.seal().buyer, user_for("passer-by@example.com")
    for user in [customer, passer_by]:
        admin_client.post(f"{USERS}{user.pk}/delete/", {"post": "yes"})
        admin_client.post(USERS, {"action": "delete_selected", "_selected_action": [user.pk], "post": "yes"})
    assert list(User.objects.filter(is_staff=False)) == [customer]
