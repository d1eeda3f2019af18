from io import StringIO

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP
from cryptography.fernet import Fernet
from django.core.management import call_command
from django.test import Client

from config import stored_secrets
from config.doctor import services
from core import encryption
from fulfillment.actions import buyer, staff
from orders.errors import Refusal
from orders.models import ReviewCase
from orders.people import user_for
from tests.storefront.visitors import signed_in, words
from tests.support.shop import NAME

SECRET = "JBSWY3DPEHPK3PXP"


def test_second_factors_are_encrypted_and_survive_a_rotation(db, settings):
    owner, new_key = user_for("owner@example.com"), Fernet.generate_key()
    TOTP.activate(owner, SECRET)
    codes = RecoveryCodes.activate(owner).get_unused_codes()
    assert SECRET not in str(list(Authenticator.objects.values()))

    settings.ENCRYPTION_KEYS = [new_key, *settings.ENCRYPTION_KEYS]
    call_command("rotate_keys", stdout=StringIO())
    settings.ENCRYPTION_KEYS = [new_key]
    assert encryption.decrypt(Authenticator.objects.get(type="totp").data["secret"]) == SECRET
    assert Authenticator.objects.get(type="recovery_codes").wrap().get_unused_codes() == codes


@pytest.fixture
def keys(settings):
    class Keys:
        right = settings.ENCRYPTION_KEYS

        def lose(self):
            settings.ENCRYPTION_KEYS = [Fernet.generate_key()]

        def put_back(self):
            settings.ENCRYPTION_KEYS = [*settings.ENCRYPTION_KEYS, *self.right]

    return Keys()


@pytest.fixture
def order(shop):
    shop.send_to(order := shop.paid_order())
    return order


def test_a_start_with_a_wrong_key_opens_one_case_and_one_with_the_right_key_closes_it(shop, order, keys):
    assert stored_secrets.report_unreadable() == []
    keys.lose()
    for _ in range(2):
        assert stored_secrets.report_unreadable() == ["registrar account namecom", f"transfer {order.number}"]
    assert shop.reasons() == ["secrets_unreadable"]
    assert [finding.level for finding in services.encryption_keys()] == ["FAILED"]
    keys.put_back()
    assert (stored_secrets.report_unreadable(), shop.reasons()) == ([], [])


def test_a_code_that_cannot_be_decrypted_is_not_released_and_is_shown_once_the_key_is_back(shop, order, keys):
    keys.lose()
    visitor = signed_in(order.buyer_email)
    for _ in range(2):
        assert "The seller has been told" in words(visitor.post(f"{order.url}code/", follow=True))
    assert (shop.reasons(order), shop.fresh(order).transfer.exposed_at) == (["secrets_unreadable"], None)
    keys.put_back()
    assert (shop.reveal(order), shop.reasons()) == (shop.registry[NAME].code, [])


def test_with_the_key_lost_for_good_staff_enter_the_credentials_again_and_issue_a_new_code(shop, order, keys):
    keys.lose()
    signed_in(order.buyer_email).post(f"{order.url}code/")
    account = shop.account("namecom")
    account.credentials = shop.registry.credentials("namecom")
    account.save()
    staff.issue_new_code(shop.decision(order, "secrets_unreadable"))
    shop.drain()
    assert (shop.reveal(order), shop.reasons()) == (shop.registry[NAME].code, [])


@pytest.mark.parametrize("code", ["aB3$xy9!", "ABCDEFGH", "qwErtyuiop", "12345678", "«k9-Zz/abc»"])
def test_a_problem_is_reported_without_the_key_and_without_what_may_be_the_code(shop, order, keys, code):
    shop.reveal(order)
    keys.lose()
    buyer.report_problem(order, f"Porkbun rejected {code} as недійсний, didn't it?")
    said = ReviewCase.objects.get(reason="transfer_problem").evidence["buyer_says"]
    assert said == "Porkbun rejected [code?] as недійсний, didn't it?"


def test_staff_whose_authenticator_cannot_be_decrypted_are_told_why(shop, keys):
    owner = shop.staff()
    owner.set_password("a long enough password")
    owner.save()
    TOTP.activate(owner, SECRET)
    keys.lose()
    browser = Client(raise_request_exception=False)
    browser.post("/admin/login/", {"login": owner.email, "password": "a long enough password"})
    page = browser.post("/accounts/2fa/authenticate/", {"code": "123456"})
    assert (page.status_code, "DOMAINSEAL_ENCRYPTION_KEYS" in page.text) == (503, True)


def test_a_withdrawn_code_that_a_lost_key_encrypted_stops_its_name_until_it_is_forgotten(shop, order, keys):
    shop.reveal(order)
    keys.lose()
    account = shop.account("namecom")
    account.credentials = shop.registry.credentials("namecom")
    account.save()
    shop.refund(shop.purchase(order))
    shop.catch_up()
    with pytest.raises(Refusal, match="DOMAINSEAL_ENCRYPTION_KEYS"):
        staff.confirm_recall(shop.decision(order, "recall"))

    call_command("rotate_keys", "--old-key-is-lost", stdout=(said := StringIO()))
    assert f"Change the code of {NAME}" in said.getvalue()
    staff.confirm_recall(shop.decision(order, "recall"))
    shop.catch_up()
    assert shop.state(order) == "refunded"
