"""Changing many names at once. Each function returns how many it changed, and leaves the rest alone."""

from decimal import Decimal

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Greatest, Round

from catalog.models import Domain, StatusReason
from catalog.status import change_status, lock, on_record
from core.money import CURRENCIES, Money

Status = Domain.Status


@transaction.atomic
def mark_sold_elsewhere(selection: QuerySet[Domain], actor: str) -> int:
    """A name that is paid for is marked only on its own page, where staff are told what follows."""
    domains = lock(selection)
    unpaid = domains.exclude(pk__in=domains.paid_for().values("pk"))
    return change_status(unpaid, StatusReason.SOLD_ELSEWHERE, actor)


def set_price(selection: QuerySet[Domain], price: Money | None, actor: str) -> int:
    minor, currency = (price.minor, price.currency) if price else (None, "")
    with on_record(actor):
        return lock(selection).exclude(status=Status.SOLD).update(price_minor=minor, currency=currency)


def change_price_by(selection: QuerySet[Domain], percent: Decimal, actor: str) -> int:
    """Each name keeps its currency. The result is rounded to a whole unit that Stripe can charge."""
    changed = 0
    with on_record(actor):
        priced = lock(selection).exclude(status=Status.SOLD).exclude(currency="")
        for code in list(priced.values_list("currency", flat=True).distinct()):
            unit = 10 ** CURRENCIES[code].decimals
            units = Round(F("price_minor") * ((100 + percent) / 100 / unit))
            changed += priced.filter(currency=code).update(
                price_minor=Greatest(units * unit, Decimal(CURRENCIES[code].minimum_minor))
            )
    return changed


@transaction.atomic
def remove(selection: QuerySet[Domain]) -> int:
    return lock(selection).disposable().delete()[1].get(Domain._meta.label, 0)
