"""A lease as pages show it: the monthly price, the plan before ordering, and the buyer's running lease."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from django.utils import timezone

from catalog.models import Domain
from core.money import Money
from fulfillment.leases import nameservers
from orders.errors import Refusal
from orders.models import Order, PaymentMethod
from orders.pricing.lease import LeaseTerms
from orders.pricing.quote import Quote, Share
from orders.sealing import OrderRequest, quote
from orders.ways_to_pay import ways_to_pay
from payments import schedule
from payments.leases import mandates
from payments.leases.position import Position
from seller import default_texts
from seller.settings import shop_settings


@dataclass(frozen=True)
class Line:
    number: int
    due_at: datetime
    amount: Money
    is_paid: bool = False


def cheapest_lease(domain: Domain, price: Money) -> Quote | None:
    """The one with the lowest monthly price. Like the price itself, it is before any tax that is added."""
    terms = LeaseTerms.of(domain, shop_settings())
    quotes = sorted((terms.applied(Quote(price), months) for months in terms.choices), key=_monthly_minor)
    return next((each for each in quotes if PaymentMethod.CARD in ways_to_pay(each)), None)


def _monthly_minor(quoted: Quote) -> int:
    return quoted.first_instalment.minor


def on_buy_page(domain: Domain, wanted: OrderRequest) -> dict[str, object]:
    """What each length would come to for this buyer, and the plan of the one that they have chosen."""
    terms, choices = LeaseTerms.of(domain, shop_settings()), {}
    for months in sorted({*terms.choices, wanted.months} - {1}):
        with suppress(Refusal):
            quoted = quote(domain, replace(wanted, months=months, payment_method=PaymentMethod.CARD))
            if PaymentMethod.CARD in ways_to_pay(quoted):
                choices[months] = quoted
    context: dict[str, object] = {"lease_choices": list(choices.values())}
    if chosen := choices.get(wanted.months):
        lines, text = [*map(_planned, chosen.schedule)], default_texts.lease_terms_in(wanted.language)
        context |= {
            "lease_plan": {"lines": lines, "terms": text},
            "total": chosen.total,
            "markup": chosen.markup,
        }
    return context


def _planned(share: Share) -> Line:
    return Line(share.number, share.due_at(timezone.localtime()), share.amount)


def running(order: Order) -> dict[str, object]:
    position = Position(order)
    owed = {each.number for each in position.owed}
    rest = schedule.next_to_pay(order, pay_off=True)
    return {
        "position": position,
        "lines": [
            Line(each.number, each.due_at, each.amount, each.number not in owed)
            for each in position.instalments
        ],
        "payoff": order.price_of(rest) if len(rest) > 1 else None,
        "may_change_card": mandates.may_change_card(position),
        "may_end": position.is_running,
        "may_give_nameservers": nameservers.may_ask(order),
        "nameservers": nameservers.last_request(order) if position.has_begun else None,
    }
