"""Stored codes, and the words in which they are shown."""

import json

import pytest
from django.core.exceptions import ImproperlyConfigured

from core.money import Money
from orders import timeline
from orders.evidence_kinds import Problem, RecallTask
from orders.messages import KINDS, MessageKind
from orders.reasons import Resolution
from orders.timeline import Cause
from orders.timeline_kinds import Entry, Why
from reconciliation.admin.evidence import in_words
from reconciliation.api import ReviewCaseSerializer
from reconciliation.wording import FAMILIES, say, what_of, who_of, why_of
from tests.support.languages import another_language

# What is given, and how it reads. Any other parameter is text.
SAMPLES = {
    "amount": (Money(150_000, "EUR"), "€1,500.00"),
    "limit": (Money(2000, "JPY"), "¥2,000"),
    "theirs": (Money(1500, "KWD"), "KWD1.500"),
    "dispute_status": ("needs_response", "needs response"),
    "outcome": ("not_done", "not done"),
    "problem": (Problem.KEY_REFUSED(), "The registrar refuses our key."),
    "reason": ("second_payment", "Paid twice"),
    "resolution": ("name_safe", "name is safe"),
    "stage": ("ready", "Code ready"),
    "state": ("needs_review", "Needs review"),
    "status": ("unknown_to_stripe", "unknown to Stripe"),
}
TEXT = ("100%s <b>", "100%s <b>")


def test_every_declared_kind_is_known_where_it_is_shown_under_a_code_of_its_own():
    assert set(KINDS.values()) == {kind for family in FAMILIES for kind in family}
    with pytest.raises(ImproperlyConfigured, match="sealed is declared twice"):
        MessageKind("Again", {"SEALED": ("sealed", "Sealed again")})


@pytest.mark.parametrize("kind", KINDS.values())
def test_every_kind_is_stored_as_json_and_read_with_its_parameters(kind):
    samples = {name: SAMPLES.get(name, TEXT) for name in kind.parameters}
    message = json.loads(json.dumps(kind(**{name: given for name, (given, _) in samples.items()})))
    words = kind.wording % {name: read for name, (_, read) in samples.items()}
    assert say(message) == words
    assert in_words({"problem": message}) == [("Problem", [words])]


def test_a_message_or_an_entry_that_lacks_a_parameter_is_refused_before_it_is_stored():
    with pytest.raises(TypeError, match="problem"):
        RecallTask.LOCK_FAILED()
    with pytest.raises(TypeError, match="amount"):
        timeline.record(None, Cause.buyer(Why.ORDERED), Entry.SEALED)


def test_the_timeline_is_stored_in_no_language_and_read_in_the_readers(shop):
    with another_language():
        order = shop.finish_by_code(shop.paid_order())
        assert what_of(order.timeline.first()) == "«Ordered at 1.500,00\xa0€»"
    stored = json.dumps(list(order.timeline.values()), default=str, ensure_ascii=False)
    assert "«" not in stored and "€" not in stored
    read = [(what_of(entry), who_of(entry), why_of(entry)) for entry in order.timeline.all()]
    assert read[0] == ("Ordered at €1,500.00", "buyer", "ordered and accepted the terms")
    assert ("Registrar unlock: done", "shop", "hand-over") in read
    assert ("Payment of €1,500.00 accepted", "Stripe") in [each[:2] for each in read]


def test_programs_get_a_resolution_in_english_whatever_the_language(shop, stripe):
    order = shop.paid_order(amount=100)
    shop.deliver(stripe.refund(order.payments.get().payment_id))
    case = order.cases.get()
    case.order_number = order.number
    with another_language():
        assert (case.resolution, case.get_resolution_display()) == (
            Resolution.MONEY_RETURNED,
            "«money returned»",
        )
        assert ReviewCaseSerializer(case).data["resolution"] == "money returned"
