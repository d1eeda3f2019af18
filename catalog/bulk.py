"""Changing many names at once. Each function returns how many it changed, and leaves the rest alone."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import BigIntegerField, Case, F, Func, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Cast, Coalesce, Collate, Greatest, Round
from django.db.models.lookups import IsNull, LessThanOrEqual

from catalog.amounts import ASKING, LIMITS
from catalog.editing import record_sale_elsewhere
from catalog.models import MAX_CATEGORIES, Domain, DomainQuerySet, StatusReason
from catalog.status import NO_SALE, change_status, lock, on_record
from core.money import CURRENCIES, Money

Status = Domain.Status

Limit = Money | Decimal | None
"""An amount, a percentage of each name's price, or no limit."""

_LIST = Domain._meta.get_field("categories")


@transaction.atomic
def mark_sold_elsewhere(selection: QuerySet[Domain], actor: str, **sale: Any) -> int:
    """Each gets the same `sale`, as `record_sale_elsewhere` takes it.

    A name that is paid for is marked only on its own page, where staff are told what follows.
    """
    unsold = _unsold(selection)
    unpaid = unsold.exclude(pk__in=unsold.paid_for().values("pk"))
    if not (first := unpaid.first()):
        return 0
    recorded = record_sale_elsewhere(first, actor, **sale)
    unpaid.update(**{field: getattr(recorded, field) for field in NO_SALE})
    return 1 + change_status(unpaid, StatusReason.SOLD_ELSEWHERE, actor)


def set_price(selection: QuerySet[Domain], price: Money | None, actor: str) -> int:
    with on_record(actor):
        if price is None:
            return _unsold(selection).update(price_minor=None, currency="")
        same_currency = _unsold(selection).filter(offer_currency__in=["", price.currency])
        return _update_in_order(same_currency, price_minor=_amount(price), currency=price.currency)


def change_price_by(selection: QuerySet[Domain], percent: Decimal, actor: str) -> int:
    """Each name keeps its currency, its minimum offer and its floor."""
    with on_record(actor):
        priced = _unsold(selection).exclude(currency="")
        return sum(
            _update_in_order(priced.filter(currency=code), price_minor=_share_of_price(100 + percent, code))
            for code in list(priced.values_list("currency", flat=True).distinct())
        )


@transaction.atomic
def set_offer_limits(selection: QuerySet[Domain], limits: Mapping[str, Limit]) -> int:
    """`limits` has either or both of LIMITS. An amount is set only on names in its currency, or in none."""
    domains = _unsold(selection).annotate(asked_in=Greatest("currency", Collate("offer_currency", "C")))
    if any(isinstance(limit, Decimal) for limit in limits.values()):
        domains = domains.exclude(currency="")
    given = {limit.currency for limit in limits.values() if isinstance(limit, Money)}
    changed = 0
    # Those with no currency come last, or they would be met again under the one that they gain.
    for code in sorted(domains.values_list("asked_in", flat=True).distinct(), reverse=True):
        currency = code or min(given, default="")
        if given <= {currency}:
            new = {name: _limit(limits[name], currency) if name in limits else F(name) for name in LIMITS}
            kept = Case(When(IsNull(Coalesce(*new.values()), True), then=Value("")), default=Value(currency))
            changed += _update_in_order(domains.filter(Q(asked_in=code)), **new, offer_currency=kept)
    return changed


@transaction.atomic
def set_longest_lease(selection: QuerySet[Domain], months: int | None) -> int:
    return lock(selection).update(max_lease_months=months)


@transaction.atomic
def set_featured(selection: QuerySet[Domain], featured: bool) -> int:
    return lock(selection).update(featured=featured)


@transaction.atomic
def add_category(selection: QuerySet[Domain], category: str) -> int:
    """It replaces the same category in other capitals."""
    domains = lock(selection).alias(others=_without(category)).filter(others__len__lt=MAX_CATEGORIES)
    added = Func(
        _without(category), Cast(Value(category), TextField()), function="array_append", output_field=_LIST
    )
    return domains.exclude(categories__contains=[category]).update(categories=added)


@transaction.atomic
def remove_category(selection: QuerySet[Domain], category: str) -> int:
    return lock(selection).exclude(categories=_without(category)).update(categories=_without(category))


@transaction.atomic
def remove(selection: QuerySet[Domain]) -> int:
    return lock(selection).disposable().delete()[1].get(Domain._meta.label, 0)


def _unsold(selection: QuerySet[Domain]) -> DomainQuerySet:
    return lock(selection).exclude(status=Status.SOLD)


def _update_in_order(domains: QuerySet[Domain], **values: Any) -> int:
    """Only where the minimum offer stays at most the floor, and both at most the price."""
    price, minimum, floor = (values.get(field, F(field)) for field in ASKING)
    for lower, upper in ((minimum, floor), (minimum, price), (floor, price)):
        domains = domains.filter(Coalesce(LessThanOrEqual(lower, upper), True))
    return domains.update(**values)


def _limit(limit: Limit, currency: str) -> Func:
    return _share_of_price(limit, currency) if isinstance(limit, Decimal) else _amount(limit)


def _amount(money: Money | None) -> Func:
    return Cast(Value(money and money.minor), BigIntegerField())


def _share_of_price(percent: Decimal, currency: str) -> Func:
    """Rounded to a whole unit that Stripe can charge."""
    unit = 10 ** CURRENCIES[currency].decimals
    units = Round(F("price_minor") * (percent / 100 / unit))
    return Cast(Greatest(units * unit, Decimal(CURRENCIES[currency].minimum_minor)), BigIntegerField())


def _without(category: str) -> Func:
    others = "ARRAY(SELECT one FROM unnest(categories) one WHERE lower(one) <> lower(%(expressions)s))"
    return Func(Value(category), template=others, output_field=_LIST)
