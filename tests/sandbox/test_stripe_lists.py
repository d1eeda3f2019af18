import operator

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stripe import InvalidRequestError

from tests.sandbox.samples import new_payment, types

START, DAY = 1_800_000_000, 86_400
COMPARISONS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
moments = st.integers(START, START + 5)


@settings(max_examples=30)
@given(
    st.lists(moments, max_size=8),
    st.dictionaries(st.sampled_from(list(COMPARISONS)), moments),
    st.integers(1, 4),
)
def test_paging_gives_each_match_once_newest_first(stripe, sdk, frozen, times, created, limit):
    stripe.reset()
    matches = []
    for moment in times:
        frozen.move_to(moment)
        id = stripe.foreign_session()
        if all(COMPARISONS[name](moment, bound) for name, bound in created.items()):
            matches.append((moment, id))
    oldest_first = [id for _, id in sorted(matches, key=operator.itemgetter(0))]

    def listed(**cursor):
        page = sdk.checkout.sessions.list({"created": created, "limit": limit, **cursor})
        return [session.id for session in page.auto_paging_iter()]

    assert listed() == oldest_first[::-1]
    if oldest_first:
        assert listed(ending_before=oldest_first[0]) == oldest_first[1:]


def test_sessions_are_found_by_payment_and_by_status(stripe, sdk):
    payment, _, unpaid = new_payment(stripe), new_payment(stripe), stripe.foreign_session()

    (found,) = sdk.checkout.sessions.list({"payment_intent": payment, "expand": ["data.payment_intent"]}).data

    assert found.payment_intent.id == payment
    assert [session.id for session in sdk.checkout.sessions.list({"status": "open"}).data] == [unpaid]


@pytest.mark.parametrize(
    "bad",
    [
        {"limit": 101},
        {"starting_after": "evt_unknown"},
        {"types": ["refund.created"] * 21},
        {"types": ["refund.created"], "type": "refund.created"},
        {"expand": ["payment_intent"]},
    ],
)
def test_a_bad_list_parameter_is_refused(sdk, bad):
    with pytest.raises(InvalidRequestError):
        sdk.events.list(bad)


def test_events_are_listed_by_type_for_thirty_days(stripe, sdk, frozen):
    payment = new_payment(stripe)
    frozen.shift(30 * DAY)
    stripe.refund(payment)
    wanted = {"types": ["checkout.session.completed", "refund.created"]}
    assert types(sdk.events.list(wanted).data) == ["refund.created", "checkout.session.completed"]
    frozen.shift(1)
    assert types(sdk.events.list(wanted).data) == ["refund.created"]


def test_stripe_can_fail_to_make_an_event(stripe, sdk):
    stripe.makes_events = False
    payment = new_payment(stripe)
    assert sdk.payment_intents.retrieve(payment).status == "succeeded"
    assert sdk.events.list().data == stripe.undelivered() == []
