"""Each registrar's test service, through our adapter."""

from contextlib import suppress
from uuid import uuid4

import pytest

from catalog.models import RegistrarAccount
from fulfillment.custody import accounts
from fulfillment.registrars import ADAPTERS
from fulfillment.registrars.base import Nameservers, Refused, Unauthorized, whole_list
from tests.services.conftest import is_real
from tests.services.variables import registrar_variable
from tests.services.waiting import eventually

# A registry takes only nameservers that exist.
EXAMPLE_SERVERS = Nameservers(("a.iana-servers.net", "b.iana-servers.net"))


def those_that(ability):
    return pytest.mark.parametrize("key", [key for key, each in ADAPTERS.items() if getattr(each, ability)])


def connect(key, credentials):
    """The shop sends a test account's calls to the registrar's test service or a stand-in, never live."""
    return accounts.connect(RegistrarAccount(name=key, registrar=key, live=False, credentials=credentials))


@pytest.fixture(params=ADAPTERS)
def key(request):
    return request.param


@pytest.fixture
def credentials(key, variables, settings, pytestconfig, db):
    adapter = ADAPTERS[key]
    if is_real(pytestconfig) and not adapter.sandbox_url:
        pytest.skip(f"{adapter.label} has no test service")
    names = {field: registrar_variable(key, field) for field in adapter.credential_fields}
    variables.need(*(name for field, name in names.items() if field not in adapter.optional_fields))
    settings.STAND_IN_URL = variables.get("DOMAINSEAL_STAND_IN_URL").rstrip("/")
    return {field: variables.get(name) for field, name in names.items()}


@pytest.fixture
def registrar(key, credentials):
    return connect(key, credentials)


@pytest.fixture
def name(registrar, key, variables):
    (name,) = variables.need(registrar_variable(key, "domain"))
    return name.lower()


@pytest.fixture
def set_lock(registrar, name):
    """Sets the lock and waits until reads show it. Afterwards the lock is put back as it was."""

    def set_lock(locked):
        eventually(lambda: registrar.set_locked(name, locked), lambda answer: answer is None)
        return eventually(lambda: registrar.holding(name), lambda holding: holding.locked is locked)

    before = registrar.holding(name)
    if registrar.key == "namecom" and before.transfer_locked_until:
        pytest.skip(f"Name.com will not unlock {name} until {before.transfer_locked_until}")
    yield set_lock
    set_lock(before.locked)


@pytest.fixture
def gift(registrar, key, variables):
    """A name that may be given away, and the account that is to get it."""
    name, to = variables.need(registrar_variable(key, "push_domain"), registrar_variable(key, "push_to"))
    must_unlock = registrar.pushes_only_unlocked and registrar.holding(name).locked
    if must_unlock:
        registrar.set_locked(name, False)
    yield name, to
    if must_unlock:
        with suppress(Refused):  # A push that is under way may keep it unlocked.
            registrar.set_locked(name, True)


def test_a_name_of_ours_is_read_with_its_lock_expiry_and_a_status_that_we_know(registrar, name):
    holding = registrar.holding(name)
    assert holding.name == name
    assert holding.locked is not None
    assert holding.expires_on
    assert holding.movable is not None


def test_the_list_agrees_with_the_reading_of_one_name(registrar, name):
    (listed,) = (holding for holding in whole_list(registrar.page).values() if holding.name == name)
    read = registrar.holding(name)
    assert (listed.expires_on, listed.movable) == (read.expires_on, read.movable)


@pytest.mark.parametrize("key", [key for key in ADAPTERS if key != "porkbun"])  # Its pages have one size.
def test_small_pages_give_the_same_names_as_large_ones(registrar):
    names = sorted(holding.name for holding in whole_list(registrar.page).values())
    smallest = 10 if registrar.key == "namecheap" else 1
    if len(names) <= smallest:
        pytest.skip(f"The {registrar.label} account needs {smallest + 1} names to fill two pages")
    registrar.page_size = min(max(len(names) // 2, smallest), registrar.page_size)
    assert sorted(holding.name for holding in whole_list(registrar.page).values()) == names


def test_a_strangers_name_is_not_held(registrar):
    assert registrar.holding("example.com") is None


def test_a_name_that_nobody_has_is_not_held(registrar):
    assert registrar.holding(f"nobody-{uuid4().hex}.com") is None


@those_that("locks")
def test_a_name_that_is_not_ours_cannot_be_locked(registrar):
    with pytest.raises(Refused):
        registrar.set_locked(f"nobody-{uuid4().hex}.com", True)


def test_nameservers_are_set_and_put_back(registrar, name):
    def point_at(nameservers):
        eventually(lambda: registrar.set_nameservers(name, nameservers), lambda answer: answer is None)
        return eventually(lambda: registrar.nameservers(name), lambda found: found == nameservers)

    before = registrar.nameservers(name)
    try:
        assert point_at(EXAMPLE_SERVERS) == point_at(EXAMPLE_SERVERS) == EXAMPLE_SERVERS
    finally:
        point_at(before)


@those_that("locks")
def test_unlocking_and_locking_are_safe_to_repeat(set_lock):
    steps = [False, False, True, True]
    assert [set_lock(locked).locked for locked in steps] == steps


@those_that("gives_code")
def test_reading_the_code_again_does_not_change_it(registrar, name):
    # Counted first, because a failed comparison would print the codes.
    different_codes = len({registrar.auth_code(name).value for _ in range(2)})
    assert different_codes == 1


def test_a_wrong_key_is_told_from_an_empty_account_and_a_missing_name(key, credentials):
    secret = [field for field, value in credentials.items() if value][-1]
    registrar = connect(key, credentials | {secret: uuid4().hex})
    with pytest.raises(Unauthorized):
        whole_list(registrar.page)
    with pytest.raises(Unauthorized):
        registrar.holding("example.com")


@those_that("pushes")
def test_a_push_to_an_unknown_account_is_refused(registrar, gift):
    name, _ = gift
    with pytest.raises(Refused):
        registrar.push(name, "nobody")


@those_that("pushes")
def test_a_pushed_name_stays_ours_until_it_is_accepted(registrar, gift):
    name, recipient = gift
    assert registrar.push(name, recipient)
    assert registrar.holding(name)
