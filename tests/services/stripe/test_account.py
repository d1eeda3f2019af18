"""The key and its account."""

from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from config.doctor.account import permissions
from config.doctor.findings import Level
from payments.stripe import gateway


def test_the_key_names_its_account():
    assert gateway.account_id().startswith("acct_")


def test_the_account_says_whether_it_can_charge_and_stripe_says_the_time():
    account = gateway.read_account()
    assert account.charges_enabled is not None
    assert abs(account.answered_at - timezone.now()) < timedelta(minutes=2)


def test_the_calls_with_which_doctor_tries_a_key_are_taken(db):
    assert [finding.level for finding in permissions()] == [Level.OK]


def test_a_wrong_key_is_a_failure_and_never_a_missing_payment(settings):
    settings.STRIPE_SECRET_KEY = f"wrong_{uuid4().hex}"
    with pytest.raises(gateway.StripeDenied):
        gateway.read_intent(f"pi_{uuid4().hex[:24]}")
