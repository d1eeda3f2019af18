"""From an offer to an agreed price, and what that holds."""

from functools import partial

import pytest
from django.core.exceptions import ValidationError
from django.db import DatabaseError, connection
from django.test.utils import CaptureQueriesContext

from catalog.models import Domain, Interest
from catalog.portfolio.plan import holds
from catalog.states import State, in_state
from core.money import Money
from orders.errors import NameTaken, NotForSale, Refusal, Stale
from orders.models import Order, PrivateLink
from orders.offers import rules
from orders.offers.models import Move, Offer
from orders.offers.signals import name_reserved, reservation_ended
from orders.people import user_for
from orders.privacy.finding import copy_for
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments import decisions
from payments.collecting import unpaid
from tests.orders.offers.steps import (
    BUYER,
    FLOOR,
    LIMITS,
    OFFERED,
    RIVAL,
    accepted,
    buyer,
    fresh,
    offer,
    ordered_as_agreed,
    seller,
    told,
)
from tests.privacy.stories import erase
from tests.privacy.traces import tables_with
from tests.seller.choices import choose
from tests.support.shop import NAME, PRICE
from tests.support.threads import at_once


@pytest.fixture
def announced():
    heard = []

    def hear(signal, offer, **_):
        heard.append(("reserved" if signal is name_reserved else "ended", offer.status))

    name_reserved.connect(hear)
    reservation_ended.connect(hear)
    yield heard
    name_reserved.disconnect(hear)
    reservation_ended.disconnect(hear)


def winners(results):
    assert all(isinstance(each, Refusal | Offer | Order) for each in results), results
    return [each for each in results if not isinstance(each, Refusal)]


def test_a_countered_offer_is_accepted_paid_and_sealed_at_its_price(shop, settings, announced):
    agreed = buyer(seller(shop, offer(shop), "offer", 120_000, "It is short."), "accept")
    assert told(shop, BUYER) == ["You offered €900", "The seller asked for €1,200", "You accepted €1,200"]
    assert told(shop, settings.SHOP_EMAIL) == ["The buyer offered €900", "The buyer accepted €1,200"]
    assert any(f"/offers/{agreed.pk}/buy/" in mail.body for mail in shop.inbox())

    order = shop.order(private_link=agreed.agreed_price)
    shop.deliver(shop.pay(order))
    assert (order.amount_minor, shop.state(order)) == (120_000, "awaiting_fulfillment")
    assert announced == [("reserved", "accepted"), ("ended", "bought")]


def test_the_sellers_acceptance_keeps_the_name_from_others_for_three_days(shop, announced):
    other = offer(shop, 80_000, RIVAL)
    agreed = accepted(shop)
    names = Domain.objects.all()
    assert holds(names) == {NAME: "reserved"}
    assert [state for state in State if in_state(names, state)] == [State.RESERVED]
    for attempt in (partial(shop.seal, email=RIVAL), partial(seller, shop, other, "accept")):
        with pytest.raises(NameTaken, match="reserved for another buyer"):
            attempt()

    shop.wait(days=3, seconds=1)
    assert announced == [("reserved", "accepted"), ("ended", "expired")] and holds(names) == {}
    assert told(shop, BUYER)[-1] == "The offer of €900 expired"
    assert told(shop, RIVAL)[1:] == [
        "The name was reserved for another buyer",
        "The other buyer's reservation ended",
    ]
    with pytest.raises(NotForSale):
        shop.seal(private_link=agreed.agreed_price)
    assert seller(shop, other, "accept").holds_name


def test_an_agreed_price_is_no_use_to_another_person_or_after_its_time_even_with_no_worker(shop):
    link = accepted(shop).agreed_price
    with pytest.raises(NotForSale):
        shop.seal(email=RIVAL, private_link=link)
    shop.clock.shift(3 * 86_400)
    with pytest.raises(NotForSale):
        shop.seal(private_link=link)
    assert not Order.objects.exists()


def test_an_agreed_price_outlasts_an_abandoned_order_but_not_a_refunded_one(shop):
    link = ordered_as_agreed(shop).private_link
    shop.wait(hours=2)
    with pytest.raises(NameTaken):
        shop.seal(email=RIVAL)
    order = shop.order(private_link=link)
    shop.deliver(shop.pay(order))
    shop.refund(shop.purchase(order))
    shop.catch_up()
    with pytest.raises(NotForSale):
        shop.seal(private_link=link)
    assert shop.seal(email=RIVAL).amount_minor == PRICE


def test_a_bank_that_takes_longer_than_the_price_was_good_for_still_buys(shop):
    order = ordered_as_agreed(shop)
    shop.deliver(shop.pay(order, delayed=True))
    with pytest.raises(rules.MoveRefused, match="Cancel that order first"):
        seller(shop, Offer.objects.get(), "decline")
    shop.clock.shift(4 * 86_400)
    shop.drain()
    assert Offer.objects.get().status == "accepted"
    shop.stripe.finish_delayed(shop.session(order))
    shop.catch_up()
    assert Offer.objects.get().status == "bought"


@pytest.mark.parametrize("second", ["accept", "offer", "decline"])
def test_of_two_moves_from_one_page_one_takes_effect(shop, second):
    seen, _ = offer(shop), shop.staff()
    other = (
        partial(seller, shop, seen, second) if second == "accept" else partial(buyer, seen, second, 70_000)
    )
    results = at_once(partial(seller, shop, seen, "accept"), other)
    assert len(winners(results)) == 1 and any(isinstance(each, Stale) for each in results)
    assert Move.objects.count() == 2
    assert set(PrivateLink.objects.values_list("price_minor", flat=True)) <= {OFFERED}


def test_of_two_acceptances_and_a_purchase_at_the_list_price_one_holds_the_name(shop):
    offers, _ = [offer(shop), offer(shop, email=RIVAL)], shop.staff()
    acceptances = [partial(seller, shop, each, "accept") for each in offers]
    assert len(winners(at_once(*acceptances, partial(shop.seal, email="quick@example.com")))) == 1


def test_a_late_payment_cannot_be_accepted_for_a_name_that_an_offer_has_since_reserved(shop):
    late = shop.order(email=RIVAL)
    unpaid.cancel(late, Cause.buyer(Why.CANCELLED))
    accepted(shop)
    shop.deliver(shop.pay(late, force=True))
    [reason] = shop.reasons(late)
    with pytest.raises(Refusal, match="no longer free"):
        decisions.accept_payment(shop.decision(late, reason))


@pytest.mark.parametrize("how", ["paid for", "sold", "withheld"])
def test_everybody_who_was_negotiating_is_told_when_the_name_goes(shop, how):
    choose(accept_floor=True)
    offer(shop), offer(shop, FLOOR, RIVAL)
    shop.paid_order(email="quick@example.com") if how == "paid for" else shop.set_status(how)
    assert {told(shop, email)[-1] for email in (BUYER, RIVAL)} == {"The name was sold or taken off sale"}
    assert set(Offer.objects.values_list("status", flat=True)) == {"lost"}


@pytest.mark.parametrize("side", ["buyer", "seller"])
def test_either_side_can_end_an_agreement_before_there_is_an_order(shop, side):
    agreed = accepted(shop)
    buyer(agreed, "decline") if side == "buyer" else seller(shop, agreed, "decline")
    with pytest.raises(NotForSale):
        shop.seal(private_link=agreed.agreed_price)
    assert shop.seal(email=RIVAL)


def test_each_amount_is_open_for_seven_days_and_a_message_adds_none(shop):
    first = offer(shop)
    shop.wait(days=6)
    countered = seller(shop, first, "offer", 120_000)
    shop.wait(days=6)
    asked = buyer(countered, "message", message="Is that your last word?")
    assert asked.waiting_since and not countered.waiting_since
    shop.clock.shift(86_400)
    with pytest.raises(rules.MoveRefused, match="ended"):
        buyer(asked, "accept")
    assert offer(shop).pk != first.pk and fresh(first).status == "expired"


def test_nobody_accepts_their_own_amount_or_outdoes_what_they_could_accept(shop):
    seen = offer(shop)
    with pytest.raises(rules.MoveRefused):
        buyer(seen, "accept")
    for minor, objection in [(OFFERED, "already offers"), (PRICE + 1, "bought now")]:
        with pytest.raises(ValidationError, match=objection):
            seller(shop, seen, "offer", minor)
    seen = seller(shop, seen, "offer", 120_000)
    with pytest.raises(rules.MoveRefused):
        seller(shop, seen, "accept")
    with pytest.raises(ValidationError, match="asks only"):
        buyer(seen, "offer", 130_000)
    with pytest.raises(rules.AlreadyNegotiating):
        offer(shop, 100_000)
    assert offer(shop).version == seen.version


def test_the_floor_accepts_nothing_until_it_is_switched_on_and_then_reserves_nothing(shop, announced):
    seen = offer(shop, FLOOR)
    assert seen.status == "open"
    choose(accept_floor=True)
    assert offer(shop, FLOOR - 1, RIVAL).status == "open"
    agreed = buyer(seen, "offer", FLOOR + 100)
    assert (agreed.status, agreed.agreed_price.price_minor, announced) == ("accepted", FLOOR + 100, [])
    shop.drain()
    assert any("stays on sale to others" in mail.body for mail in shop.inbox())
    assert shop.seal(email=RIVAL).amount_minor == PRICE


@pytest.mark.parametrize("answer", ["offer", "message"])
def test_the_shop_does_not_accept_over_the_head_of_a_seller_who_has_answered(shop, answer):
    choose(accept_floor=True)
    answered = seller(shop, offer(shop), answer, 140_000, "It is worth more.")
    assert buyer(answered, "offer", FLOOR).status == "open"
    assert offer(shop, FLOOR, RIVAL).status == "accepted"


def test_beginning_again_does_not_get_round_the_sellers_answer_for_a_month(shop):
    choose(accept_floor=True)
    seller(shop, offer(shop), "decline")
    assert offer(shop, FLOOR, "buyer+again@example.com").status == "open"
    shop.wait(days=31)
    assert offer(shop, FLOOR).status == "accepted"


def test_the_shop_accepts_nothing_for_a_name_that_was_unlisted(shop):
    choose(accept_floor=True)
    seen = offer(shop)
    shop.set_status("unlisted")
    assert buyer(seen, "offer", FLOOR).status == "open"


def test_a_mailbox_makes_three_offers_a_day_and_the_fourth_learns_nothing(shop):
    choose(accept_floor=True)
    buyer(buyer(offer(shop), "offer", 91_000), "decline")
    offer(shop, 92_000, "buyer+1@example.com")
    answers = set()
    for minor in (FLOOR - 1, FLOOR):
        with CaptureQueriesContext(connection) as asked, pytest.raises(rules.TooManyOffers) as refusal:
            offer(shop, minor)
        answers.add((str(refusal.value), len(asked)))
    assert len(answers) == 1
    shop.drain()
    assert not any("1,234" in mail.body for mail in shop.inbox())
    shop.wait(days=1)
    assert offer(shop, FLOOR).status == "accepted"


def test_more_mailboxes_get_no_more_tries_at_the_floor(shop):
    choose(accept_floor=True)
    for step in range(3):
        offer(shop, FLOOR - 3 + step, f"try{step}@example.com")
    assert offer(shop, FLOOR).status == "open"
    shop.wait(days=1)
    assert offer(shop, FLOOR, RIVAL).status == "accepted"


def test_an_offer_that_cannot_be_accepted_takes_the_same_work_on_either_side_of_the_floor(shop):
    choose(accept_floor=True)
    offers, work = [offer(shop), offer(shop, email=RIVAL)], set()
    shop.seal(email="quick@example.com")
    for seen, minor in zip(offers, (FLOOR - 1, FLOOR), strict=True):
        with CaptureQueriesContext(connection) as asked:
            work.add((buyer(seen, "offer", minor).status, len(asked)))
    assert len(work) == 1


def test_a_floor_in_another_currency_accepts_nothing(shop):
    choose(accept_floor=True)
    shop.list(price=None)
    seen = offer(shop, currency="JPY")
    Domain.objects.update(**LIMITS)
    assert buyer(seen, "offer", FLOOR).status == "open"


def test_one_mailbox_cannot_flood_the_seller(shop, monkeypatch):
    monkeypatch.setattr(rules, "MOVES_A_DAY", 2)
    seen = buyer(offer(shop), "message", message="Well?")
    with pytest.raises(rules.TooManyOffers):
        buyer(seen, "message", message="Well?")
    assert buyer(seen, "decline").status == "withdrawn"


def test_a_name_counts_its_negotiations_and_keeps_the_best_amount(shop):
    seller(shop, buyer(offer(shop), "offer", 95_000), "offer", 140_000)
    offer(shop, 60_000, RIVAL)
    assert Interest.objects.values_list("offers", "best_offer_minor", "best_offer_currency").get() == (
        2,
        95_000,
        "EUR",
    )


def test_a_larger_number_in_another_currency_is_not_a_better_offer(shop):
    shop.list(price=None)
    offer(shop, 500_000, currency="USD"), offer(shop, 900_000, RIVAL, currency="KRW")
    assert Interest.objects.get().best_offer == Money(500_000, "USD")
    Domain.objects.update(**LIMITS)
    offer(shop, email="third@example.com")
    assert Interest.objects.get().best_offer == Money(OFFERED, "EUR")


@pytest.mark.parametrize("change", [{"amount_minor": 1}, {"message": "Other words"}])
def test_a_move_cannot_be_rewritten(shop, change):
    offer(shop)
    with pytest.raises(DatabaseError):
        Move.objects.update(**change)


def test_erasing_a_buyer_withdraws_their_offer_frees_the_name_and_leaves_no_trace(shop):
    details = {"name": "Kovalenko", "company": "Dnipro Ltd", "phone": "+380 44 123", "message": "From Olena"}
    seller(shop, offer(shop, details=details), "accept", message="Dear Olena")
    copy = str(copy_for(user_for(BUYER)))
    assert all(text in copy for text in [*details.values(), "Dear Olena"]) and str(FLOOR) not in copy
    assert "Offers: 1" in erase(BUYER)
    assert told(shop, BUYER) == []
    assert tables_with(BUYER, "Olena", *details.values()) == set()
    assert Offer.objects.get().status == "withdrawn" and shop.seal(email=RIVAL)
