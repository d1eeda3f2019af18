from contextlib import ExitStack

import pytest

from tests.services.stripe.account import Account


@pytest.fixture(autouse=True)
def account(variables, settings):
    variables.need("STRIPE_SECRET_KEY")
    given = variables.as_settings("STRIPE_SECRET_KEY", "STRIPE_API_BASE", "DOMAINSEAL_PAYMENT_METHODS")
    for name in ("STRIPE_SECRET_KEY", "STRIPE_API_BASE", "PAYMENT_METHODS"):
        setattr(settings, name, given[name])
    with ExitStack() as cleanup:
        yield Account(undo=cleanup.callback)
