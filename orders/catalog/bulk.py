"""Changing many names at once. Each function returns how many it changed, and leaves the rest alone."""

from decimal import Decimal

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Greatest, Round

from orders.catalog.models import Domain, DomainQuerySet
from orders.money import CURRENCIES, Money

Status = Domain.Status


def lock(selection: QuerySet[Domain]) -> DomainQuerySet:
    """Lock the names, so that the next statement sees every order sealed up to now and none can follow."""
    domains = Domain.objects.filter(pk__in=selection.values("pk"))
    return Domain.objects.named(domains.locked().values_list("name", flat=True))


@transaction.atomic
def put_on_sale(selection: QuerySet[Domain]) -> int:
    names = lock(selection)
    names.filter(status=Status.WITHHELD).update(hidden=False)
    return names.filter(status=Status.UNLISTED).update(status=Status.LISTED, status_note="")


@transaction.atomic
def take_off_sale(selection: QuerySet[Domain]) -> int:
    names = lock(selection)
    kept_off = names.filter(status=Status.WITHHELD, hidden=False).update(hidden=True)
    return kept_off + names.filter(status=Status.LISTED).update(status=Status.UNLISTED, status_note="")


@transaction.atomic
def mark_sold_elsewhere(selection: QuerySet[Domain], note: str) -> int:
    unsold = lock(selection).exclude(status=Status.SOLD)
    return unsold.exclude(orders__in_hand_over=True).update(status=Status.SOLD, status_note=note)


@transaction.atomic
def set_price(selection: QuerySet[Domain], price: Money | None) -> int:
    unsold = lock(selection).exclude(status=Status.SOLD)
    return unsold.update(price_minor=price.minor if price else None, currency=price.currency if price else "")


@transaction.atomic
def change_price_by(selection: QuerySet[Domain], percent: Decimal) -> int:
    """Each name keeps its currency. The result is rounded to a whole unit that Stripe can charge."""
    priced = lock(selection).exclude(status=Status.SOLD).exclude(currency="")
    changed = 0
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
