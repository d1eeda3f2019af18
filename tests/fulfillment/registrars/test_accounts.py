from datetime import timedelta
from io import StringIO

import pytest
import time_machine
from cryptography.fernet import Fernet
from django.core.management import CommandError, call_command
from django.utils import timezone

from catalog.models import Domain, RegistrarAccount
from core import encryption
from core.outbox.errors import Later
from fulfillment.custody.accounts import WrongMode, check_connection, connect, using
from fulfillment.models import Transfer
from fulfillment.registrars.base import Unknown
from orders.models import ReviewCase
from reconciliation.wording import say
from sandbox.registrars import credentials


def read_through(account):
    with using(account) as registrar:
        return registrar.holding("harbor.example")


def unsaved(registrar, live):
    return RegistrarAccount(name="main", registrar=registrar, live=live, credentials=credentials(registrar))


@pytest.mark.parametrize("live", [True, False])
def test_an_account_of_the_other_mode_is_refused(settings, outside, live):
    settings.LIVE = not live
    with pytest.raises(WrongMode):
        connect(unsaved("namecom", live))


def test_live_mode_never_uses_a_stand_in(settings, outside):
    settings.LIVE = True
    assert connect(unsaved("namecom", live=True)).base_url == "https://api.name.com"


def test_test_mode_without_a_stand_in_uses_the_registrars_own_sandbox_or_nothing(settings):
    settings.STAND_IN_URL = ""
    assert connect(unsaved("godaddy", live=False)).base_url == "https://api.ote-godaddy.com"
    with pytest.raises(WrongMode, match="no test service"):
        connect(unsaved("spaceship", live=False))


def test_a_revoked_key_opens_one_case_which_closes_when_the_key_works(account_at, registry):
    account = account_at("namecom")
    registry.revoke("namecom")
    for _ in range(3):
        with pytest.raises(Later):
            read_through(account)
    case = ReviewCase.objects.open().get()
    assert (case.reason, case.subject) == ("registrar_account", "account:namecom-seller")
    assert "secret" not in str(case.evidence)
    registry.mend()
    read_through(account)
    assert not ReviewCase.objects.open().exists()


def test_credentials_that_no_key_can_read_open_the_same_case(account_at, settings):
    account = account_at("namecom")
    settings.ENCRYPTION_KEYS = [Fernet.generate_key()]
    with pytest.raises(Later):
        read_through(account)
    assert "encryption key" in say(ReviewCase.objects.open().get().evidence["error"])


def test_a_rate_limit_waits_as_told_and_opens_no_case(account_at, registry):
    with time_machine.travel(timezone.now(), tick=False):
        registry.throttle("spaceship", 240)
        with pytest.raises(Later) as later:
            read_through(account_at("spaceship"))
        assert later.value.at == timezone.now() + timedelta(seconds=240)
    assert not ReviewCase.objects.exists()


def test_an_unknown_outcome_is_left_to_the_caller(account_at, outside):
    outside.faults.drop("GET", "/registrars/")
    with pytest.raises(Unknown):
        read_through(account_at("godaddy"))


def test_the_connection_test_is_one_read(adapter, account_at, outside, registry):
    check_connection(account_at(adapter.key))
    (request,) = outside.requests
    assert request.method == "GET" or request.form["Command"] == "namecheap.domains.getList"
    assert registry.books("harbor.example").code_reads == 0


def test_after_rotation_the_old_key_is_not_needed(account_at, order_for, settings):
    account, new = account_at("namecom"), Fernet.generate_key()
    order = order_for(Domain.objects.create(name="harbor.example"))
    Transfer.objects.create(order=order, automatic=True, encrypted_code=encryption.encrypt("EPP-1"))
    settings.ENCRYPTION_KEYS = [new, *settings.ENCRYPTION_KEYS]
    call_command("rotate_keys", stdout=StringIO())
    settings.ENCRYPTION_KEYS = [new]
    account.refresh_from_db()
    assert account.credentials == credentials("namecom")
    assert encryption.decrypt(Transfer.objects.get().encrypted_code) == "EPP-1"


def test_rotation_names_and_keeps_what_it_cannot_read(account_at, settings):
    account = account_at("namecom")
    settings.ENCRYPTION_KEYS = [Fernet.generate_key()]
    with pytest.raises(CommandError, match=f"registrar account {account.name}"):
        call_command("rotate_keys", stdout=StringIO())
    assert RegistrarAccount.objects.get().encrypted_credentials == account.encrypted_credentials
