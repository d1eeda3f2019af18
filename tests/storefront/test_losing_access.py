import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from config.owners import make_owner
from orders.people import user_for
from storefront.invitations import invite
from tests.storefront.api.callers import Caller, problem
from tests.storefront.test_signing_in import OWNER, PASSWORD, USERS, landing, sign_in_by_password
from tests.storefront.visitors import BUYER, mailed_code, sign_in_by_code
from tests.support.forms import form_on


@pytest.fixture
def edit(shop, admin_client):
    def save(email, **boxes):
        page = admin_client.get(f"{USERS}{user_for(email).pk}/change/")
        ticks = {name: "on" if ticked else None for name, ticked in boxes.items()}
        assert "changed successfully" in form_on(page, "seen").send(**ticks).text

    return save


def test_leaving_the_staff_stops_a_tokens_reading_for_good_but_not_its_ordering(edit):
    early = Caller(OWNER, staff=True)
    owner = make_owner(OWNER, PASSWORD)
    tokens, never_staff = [early, Caller(OWNER, staff=True)], Caller("finance@example.com", staff=True)
    edit(OWNER, is_superuser=False)
    assert [token.get("reports/money/").status_code for token in tokens] == [200, 200]
    edit(OWNER, is_staff=False)
    assert {problem(token.get("reports/money/")) for token in tokens} == {(403, "permission_denied")}
    invite(owner)
    assert early.get("reports/money/").status_code == 403
    assert early.get("orders/").status_code == never_staff.get("reports/money/").status_code == 200


@pytest.mark.parametrize("by_an_older_release", [False, True])
def test_a_reactivated_buyer_gets_back_no_session_token_or_code(edit, client, by_an_older_release):
    sign_in_by_code(client)
    token, waiting = Caller(BUYER), Client()
    confirm = waiting.post("/accounts/login/", {"email": BUYER}).url
    if by_an_older_release:
        User.objects.filter(username=BUYER).update(is_active=False)
    else:
        edit(BUYER, is_active=False)
    edit(BUYER, is_active=True)
    waiting.post(confirm, {"code": mailed_code()})
    assert landing(client, "/orders/") == landing(waiting, "/orders/") == "/accounts/login/"
    assert token.get("orders/").status_code == 401
    assert sign_in_by_code(client).url == "/orders/"


def test_reactivated_staff_keep_their_password_and_no_session(edit, client, admin_client):
    make_owner(OWNER, PASSWORD)
    sign_in_by_password(client)
    edit(OWNER, is_active=False)
    edit(OWNER, is_active=True)
    assert (landing(client), landing(admin_client)) == ("/admin/login/", "/admin/")
    assert sign_in_by_password(client).request["PATH_INFO"] == "/admin/"


def test_letting_a_deactivated_owner_in_by_command_revives_no_token(edit):
    make_owner(OWNER, PASSWORD)
    token = Caller(OWNER, staff=True)
    User.objects.filter(username=OWNER).update(is_active=False)
    make_owner(OWNER, PASSWORD)
    assert token.get("orders/").status_code == 401


@pytest.mark.parametrize(
    "changes", [[{"is_active": False}], [{"is_staff": False}], [{"is_active": False}, {"is_active": True}]]
)
def test_an_invitation_ends_with_the_invitees_standing_even_if_its_page_is_open(shop, edit, client, changes):
    invite(user_for(OWNER))
    shop.drain()
    link = re.search(r"/accounts/invitation/\S+", shop.inbox()[-1].body)[0]
    opened = form_on(client.get(link, follow=True), "new_password1")
    for boxes in changes:
        edit(OWNER, **boxes)
    assert "no longer works" in Client().get(link, follow=True).text
    assert "no longer works" in opened.send(new_password1=PASSWORD, new_password2=PASSWORD).text
    assert not user_for(OWNER).has_usable_password()
