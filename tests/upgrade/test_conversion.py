"""The conversion itself, for what the recorded shop happens not to hold."""

from decimal import Decimal
from importlib import import_module

import pytest
from babel.numbers import format_currency, list_currencies
from hypothesis import given, seed
from hypothesis import strategies as st

from fulfillment.registrars.directory import KNOWN
from reconciliation.wording import say

migration = import_module("reconciliation.migrations.0005_sentences_become_codes")
EUROS = {"minor": 150_000, "currency": "EUR"}


@pytest.fixture(autouse=True)
def upgraded():
    """These need no database."""


def as_released(minor, currency, decimals):
    pattern = "¤#,##0" + ("." + "0" * decimals if decimals else "")
    amount = Decimal(minor).scaleb(-decimals)
    return format_currency(amount, currency, pattern, locale="en", currency_digits=False)


@seed(1)
@given(st.integers(0, 10**15), st.sampled_from([0, 2, 3]))
def test_any_amount_in_every_currency_comes_back_exactly(minor, decimals):
    for currency in list_currencies():
        assert migration.money(as_released(minor, currency, decimals)) == {
            "minor": minor,
            "currency": currency,
        }


@pytest.mark.parametrize(("code", "sentence"), migration.SENTENCES.items())
def test_each_released_sentence_gets_its_code_and_reads_as_it_did(code, sentence):
    given = {"amount": "CA$1,500.00", "theirs": "¥7", "limit": "KWD1.500", "days": 21, "status": "succeeded"}
    given |= {"problem": "The registrar answered 400.", "http_status": 401, "seconds": 60}
    words = sentence.format_map(dict.fromkeys(migration.PATTERNS[code].groupindex, "x") | given)
    message = migration.message(words)
    assert (message["code"], say(message)) == (code, words)


def test_an_approval_above_the_limit_keeps_both_amounts():
    old = {"risks": ["€1,500.00 is above the automatic limit of €0.00."]}
    risk = {"code": "above_limit", "amount": EUROS, "limit": {"minor": 0, "currency": "EUR"}}
    assert migration.evidence_of("pi_1", old) == {"risks": [risk]}


def test_a_status_with_an_unlisted_reversal_keeps_both_facts():
    old = {"status": "succeeded, with a refund or dispute that Stripe does not list", "received": "€1,500.00"}
    status = {"code": "unlisted_reversal", "status": "succeeded"}
    assert migration.evidence_of("pi_1", old) == {"status": status, "received": EUROS}


def test_other_peoples_words_stay_text_even_if_they_read_like_ours():
    old = {"buyer_says": "€1,500.00", "error": "The Radar review has changed."}
    assert migration.evidence_of("DS-1", old) == old


def test_a_registrars_label_becomes_its_key():
    assert len(migration.REGISTRARS) == 14
    assert {KNOWN[key].label: key for key in migration.REGISTRARS.values()} == migration.REGISTRARS
