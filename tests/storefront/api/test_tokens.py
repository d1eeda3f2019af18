from io import StringIO

import pytest
from django.contrib.auth.models import Permission, User
from django.core.management import CommandError, call_command

from orders.people import user_for
from storefront.models.tokens import ApiToken
from tests.storefront.api.callers import Caller, problem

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
