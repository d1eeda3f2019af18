import pytest

from tests.storefront.api.callers import Caller


@pytest.fixture(autouse=True)
def generous_rate(settings):
    settings.API_RATE = "1000000/sec"


@pytest.fixture
def buyer(shop):
    return Caller("buyer@example.com")


@pytest.fixture
def staff(shop):
    return Caller("finance@example.com", staff=True)


@pytest.fixture
def seller(shop):
    return Caller("seller@example.com", manage=True)


@pytest.fixture
def visitor(shop):
    return Caller()
