"""The key and its account."""

from uuid import uuid4

import pytest

from payments import gateway


def test_the_key_names_its_account():
    assert gateway.account_id().startswith("acct_")


def test_a_wrong_key_is_a_failure_and_never_a_missing_payment(settings):
    settings.STRIPE_SECRET_KEY = f"wrong_{uuid4().hex}"
    with pytest.raises(gateway.StripeUnavailable, match="401"):
        gateway.read_intent(f"pi_{uuid4().hex[:24]}")
