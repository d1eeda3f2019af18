import pytest

from fulfillment.marketplaces.adapters import ADAPTERS


@pytest.fixture(params=ADAPTERS)
def key(request):
    return request.param


@pytest.fixture
def markets(sandbox):
    return sandbox.marketplaces
