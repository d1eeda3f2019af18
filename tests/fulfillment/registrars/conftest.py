import pytest
from django.utils import timezone

from catalog.models import RegistrarAccount
from fulfillment.registrars import ADAPTERS
from orders.models import Order
from orders.models.order import Terms
from sandbox.registrars import credentials
from sandbox.server import Sandbox


@pytest.fixture(scope="package")
def _running():
    with Sandbox() as running:
        yield running


@pytest.fixture
def outside(_running, settings):
    _running.reset()
    settings.STAND_IN_URL = _running.url
    return _running


@pytest.fixture
def registry(outside):
    return outside.registry


@pytest.fixture
def adapter_for(outside):
    def build(key, given=None):
        return ADAPTERS[key](given or credentials(key), f"{outside.url}/registrars/{key}")

    return build


@pytest.fixture(params=ADAPTERS)
def adapter(request, adapter_for, registry):
    """Each adapter in turn, on an account that holds harbor.example."""
    registry.register("harbor.example", request.param)
    return adapter_for(request.param)


@pytest.fixture
def account_at(db, outside):
    def create(registrar, login="seller"):
        return RegistrarAccount.objects.create(
            name=f"{registrar}-{login}", registrar=registrar, credentials=credentials(registrar, login)
        )

    return create


@pytest.fixture
def answer(outside):
    """Make the next matching request get exactly this response."""
    return lambda response, path="/", **when: outside.faults._add("*", path, lambda _: response, when)


@pytest.fixture
def order_for(django_user_model):
    return lambda domain, **facts: Order.objects.create(
        buyer=django_user_model.objects.create_user("buyer@example.com"),
        domain=domain,
        list_price_minor=100,
        amount_minor=100,
        livemode=False,
        terms=Terms.objects.create(digest="terms"),
        reserved_until=timezone.now(),
        **facts,
    )
