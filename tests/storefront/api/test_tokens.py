from io import StringIO

import pytest
from django.contrib.auth.models import Permission, User
from django.core.management import CommandError, call_command

from orders.people import user_for
from storefront.models.tokens import ApiToken
from tests.storefront.api.callers import Caller, faults, problem

STAFF_PATHS = ["payments/", "review-cases/", "reports/counts/", "reports/money/"]
TOKENS = "/admin/storefront/apitoken/"


def made_by_command(*arguments):
    printed = StringIO()
    call_command("api_token", *arguments, stdout=printed)
    caller = Caller()
    [caller.token] = printed.getvalue().splitlines()
    caller.headers = {"Authorization": f"Token {caller.token}"}
    return caller


def test_the_command_prints_a_token_that_is_stored_only_as_a_hash(shop):
    order = shop.order()
    caller = made_by_command("Buyer@Example.com")
    assert [row["number"] for row in caller.results("orders/")] == [order.number]
    assert caller.token[4:-4] not in str(ApiToken.objects.values().get())


def test_a_staff_token_reads_the_staff_endpoints_and_gives_its_user_no_rights(shop):
    caller = made_by_command("new@example.com", "--staff")
    assert [caller.get(path).status_code for path in STAFF_PATHS] == [200] * 4
    user = User.objects.get()
    assert not (user.is_superuser or user.is_staff or user.has_usable_password())


@pytest.mark.parametrize("path", STAFF_PATHS)
def test_no_other_token_reads_a_staff_endpoint(shop, buyer, visitor, path):
    owner = Caller(shop.staff().email)
    assert problem(buyer.get(path)) == problem(owner.get(path)) == (403, "permission_denied")
    assert problem(visitor.get(path)) == (401, "not_authenticated")


@pytest.mark.parametrize("address", ["nobody", "a" * 150 + "@example.com"])
def test_the_command_refuses_a_bad_address(db, address):
    with pytest.raises(CommandError, match="address"):
        call_command("api_token", address)
    assert not User.objects.exists()


@pytest.mark.parametrize("header", ["Token wrong", "Token", "Token a b", "Token é"])
def test_a_wrong_token_is_refused(visitor, header):
    refused = visitor.send("get", "orders/", {"Authorization": header})
    assert problem(refused) == (401, "authentication_failed")
    assert refused["WWW-Authenticate"] == "Token"


def test_a_browsers_session_is_no_token(shop, client):
    client.force_login(shop.staff())
    assert problem(client.get("/api/v1/orders/")) == (401, "not_authenticated")


def test_deactivating_a_user_stops_their_tokens(buyer):
    User.objects.update(is_active=False)
    assert buyer.get("orders/").status_code == 401
    with pytest.raises(CommandError, match="deactivated"):
        call_command("api_token", "buyer@example.com")


def test_the_admin_revokes_one_token_and_never_shows_it(buyer, admin_client):
    token, second = ApiToken.objects.get(), Caller("buyer@example.com")
    for page in (TOKENS, f"{TOKENS}{token.pk}/change/"):
        text = admin_client.get(page).text
        assert token.last_four in text and buyer.token not in text and token.digest not in text

    admin_client.post(TOKENS, {"action": "revoke", "_selected_action": [token.pk]})
    assert problem(buyer.get("orders/")) == (401, "authentication_failed")
    assert second.get("orders/").status_code == 200


def test_revoking_needs_its_own_permission(buyer, client):
    viewer = user_for("support@example.com")
    viewer.is_staff = True
    viewer.save()
    viewer.user_permissions.add(Permission.objects.get(codename="view_apitoken"))
    client.force_login(viewer)
    assert client.get(TOKENS).status_code == 200
    client.post(TOKENS, {"action": "revoke", "_selected_action": [ApiToken.objects.get().pk]})
    assert buyer.get("orders/").status_code == 200


MANAGING = [
    ("get", "settings/"),
    ("patch", "settings/"),
    ("post", "domains/"),
    ("patch", "domains/harbor.example/"),
    ("get", "portfolio/"),
    ("get", "private-links/"),
    ("post", "private-links/"),
    ("post", "private-links/1/revoke/"),
    ("get", "enquiries/"),
    ("patch", "enquiries/1/"),
    ("get", "tokens/"),
    ("post", "tokens/"),
    ("post", "tokens/1/revoke/"),
]


def test_a_manage_token_also_reads_the_staff_endpoints_and_opens_no_admin_page(shop):
    caller = made_by_command("new@example.com", "--manage")
    assert {caller.get(path).status_code for path in [*STAFF_PATHS, "settings/"]} == {200}
    assert not User.objects.get().is_staff


def test_no_other_token_manages_the_shop_not_even_an_owners_staff_token(shop, buyer, visitor):
    owner = Caller(shop.staff().email, staff=True)
    for request in MANAGING:
        assert problem(buyer.send(*request)) == problem(owner.send(*request)) == (403, "permission_denied")
        assert problem(visitor.send(*request)) == (401, "not_authenticated")


@pytest.mark.parametrize("right", ["is_superuser", "is_staff", "is_active"])
def test_a_manage_token_ends_with_its_owners_rights_and_does_not_come_back(shop, right):
    owner = shop.staff()
    caller = made_by_command(owner.email, "--manage")
    for value in (False, True):
        setattr(owner, right, value)
        owner.save(update_fields=[right])
        assert problem(caller.get("settings/")) == (401, "authentication_failed")


def test_the_seller_gives_a_buyer_a_token_and_revokes_it(seller):
    made = seller.post("tokens/", {"email": "Buyer@example.com"}).json()
    buyer = Caller()
    buyer.headers = {"Authorization": f"Token {made['token']}"}
    assert [buyer.get(path).status_code for path in ("orders/", "sales/")] == [200, 403]
    assert made["token"] not in seller.get("tokens/").text
    assert seller.post(f"tokens/{made['id']}/revoke/").json()["revoked_at"]
    assert buyer.get("orders/").status_code == 401


def test_a_token_cannot_make_one_with_rights(seller):
    assert list(faults(seller.post("tokens/", {"email": "other@example.com", "manage": True}))) == ["manage"]
    assert list(faults(seller.post("tokens/", {"email": "nobody"}))) == ["email"]
