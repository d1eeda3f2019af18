"""A damaged reply from outside gives the true answer or "cannot tell", and never another answer."""

import json
from dataclasses import astuple, replace
from datetime import timedelta

import pytest
from django.utils import timezone

from accounting.invoices.rates import rate_for
from core.outbox.errors import Outage
from fulfillment.dns import lookup
from fulfillment.marketplaces import adapters as marketplaces
from fulfillment.registrars import ADAPTERS
from fulfillment.registrars.base import Nameservers, RegistrarError, Unknown, whole_list
from fulfillment.tracking import rdap
from orders.billing import vies
from payments.models import Payment
from payments.stripe import intents
from sandbox import marketplaces as their_markets
from sandbox.registrars import credentials
from tests.accounting.invoices.selling import FRENCH_ID, SELLER
from tests.fuzzing.dice import ROUNDS, dice_for
from tests.fuzzing.spoiling import GARBLED, spoiled
from tests.payments.leases import lease, purchase
from tests.payments.transfers import transfer_order
from tests.support.fixtures import post_webhook
from tests.support.job_crashes import allow_any_crash
from tests.support.shop import NAME

TRIES = 12 * ROUNDS
STRANGERS = "strangers.example"
HOSTS = Nameservers(("a.new.example", "b.new.example"))


@pytest.fixture
def misread(sandbox, request):
    """`call` gives the facts that it learnt, with None for each that it cannot tell. Lists the wrong ones."""
    dice = dice_for(request.node.name)

    def outcome(call, unknown):
        try:
            return tuple(call())
        except unknown:
            return None
        except RegistrarError:
            return ("refused",)

    def misread(call, unknown=Unknown, tries=TRIES):
        def spoil(act):
            response = act()
            body, what = spoiled(dice, response.body)
            damage.append(what)
            return replace(response, body=body)

        sandbox.requests.clear()
        truth, calls, damage, wrong = outcome(call, ()), len(sandbox.requests), [], set()
        for _ in range(tries):
            sandbox.faults._add("*", "", spoil, {"skip": dice.randrange(calls)})
            facts = outcome(call, unknown)
            sandbox.faults.clear()
            if facts is not None and not _agree(facts, truth):
                wrong.add(f"{damage[-1]} gives {facts}, not {truth}")
        return sorted(wrong)

    return misread


def _agree(facts, truth):
    return len(facts) == len(truth) and all(
        fact is None or fact == true or GARBLED in str(fact) for fact, true in zip(facts, truth, strict=True)
    )


def done(_result):
    return ["done"]


@pytest.mark.parametrize("key", ADAPTERS)
def test_a_registrars(sandbox, registry, misread, key):
    registry.register(NAME, key).nameservers = ("a.old.example", "b.old.example")
    adapter = ADAPTERS[key](credentials(key), f"{sandbox.url}/registrars/{key}")

    def held(name):
        found = adapter.holding(name)
        return (found.name, found.movable, found.locked, found.expires_on) if found else ["not held"]

    def listed():
        names = list(whole_list(adapter.page))
        return names if names or adapter.lists_every_name else [None]

    wrong = [
        *misread(lambda: held(NAME)),
        *misread(listed, RegistrarError),
        *misread(lambda: adapter.nameservers(NAME)),
        *misread(lambda: done(adapter.set_nameservers(NAME, HOSTS)), tries=TRIES // 3),
        *misread(lambda: done(adapter.set_nameservers(STRANGERS, HOSTS)), tries=TRIES // 3),
    ]
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("key", marketplaces.ADAPTERS)
def test_a_marketplaces(sandbox, misread, key):
    for name in (NAME, "sold.example"):
        sandbox.marketplaces.add(key, name, 2000_00, least_offer=500_00)
    sandbox.marketplaces.sell(key, "sold.example")
    market = marketplaces.ADAPTERS[key](their_markets.credentials(key), f"{sandbox.url}/marketplaces/{key}")
    since = timezone.now() - timedelta(days=1)

    def facts_of(entries):
        return [fact for each in entries for fact in (each.name, each.state, each.price)]

    def sales():
        ours = filter(market.is_ours, market.sales(since))
        return [fact for each in ours for fact in (each.name, each.cancelled, each.price)]

    wrong = [
        *misread(lambda: facts_of([market.entry("sold.example")])),
        *misread(lambda: facts_of(market.page().entries)),
        *(misread(sales) if market.reports_sales else []),
    ]
    assert not wrong, "\n".join(wrong)


def test_a_registrys(registry, misread):
    def facts():
        found, expires_on = rdap.ask_with_expiry(NAME)
        return found.registrar_id or None, found.registered_on or None, expires_on

    registry.register(NAME, "namecom")
    assert misread(facts, rdap.Unanswered, TRIES * 4) == []


@pytest.mark.parametrize("is_known", [True, False])
def test_that_of_vies(sandbox, misread, is_known):
    def facts():
        status = vies.check(FRENCH_ID, SELLER["vat_id"]).status
        return [None if status == status.CANNOT_TELL else status]

    sandbox.tax_offices.unknown_ids = set() if is_known else {FRENCH_ID}
    assert misread(facts, tries=TRIES // 2) == []


def test_the_central_banks(db, misread):
    assert misread(lambda: astuple(rate_for("USD", "DE", timezone.now())), Outage) == []


def test_a_resolvers(registry, misread, settings):
    def facts():
        seen = lookup.look_at(NAME, lookup.resolver())
        return seen.points_here, seen.is_signed, seen.has_mx

    settings.LANDER_ADDRESSES = ["127.0.0.1"]
    registry.register(NAME, "namecom").nameservers = ("a.shop.example", "b.shop.example")
    assert misread(facts) == []


def test_stripes_about_a_payment_of_the_shops_own(shop, misread):
    """A job that fails on nonsense is tried again, and then opens a case."""

    def facts():
        report = intents.read(payment_id).report
        is_unknown = report.status == report.status.UNEXPECTED
        return [None] * 2 if is_unknown else [report.status, str(report.receipt.amount).lower()]

    payment_id = purchase(lease(shop, paid=1), 1).payment_id
    assert misread(facts, Exception, TRIES * 4) == []


def test_a_damaged_event_about_a_transfer_or_a_payout_confirms_nothing(shop, stripe):
    shop.expects_damage, dice = True, dice_for("events")
    allow_any_crash()
    shop.paid_order("earlier.example")
    order = transfer_order(shop)
    stripe.fund(shop.session(order), 50_000)
    stripe.pay_out("eur")
    events = stripe.undelivered()
    assert {"payment_intent", "payout", "customer_cash_balance_transaction"} <= {
        event.type.partition(".")[0] for event in events
    }
    for number in range(TRIES * 3):
        event = dice.choice(events).payload | {"id": f"evt_{number}"}
        body, what = spoiled(dice, json.dumps(event).encode())
        assert post_webhook(body, {"Stripe-Signature": stripe.sign(body)}) in (200, 400), what
        shop.drain("payments")
    assert (shop.state(order), Payment.objects.count()) == ("awaiting_payment", 1)
