"""Locks are taken in one order: job, buyer, domain, order, discount, case, then an app's own.

Several names are locked in the order of their names. No network call is made while a row is locked.
"""

from django.contrib.auth.models import User

from catalog.models import DiscountCode, Domain
from core.locks import lock_row, lock_subject, locked
from orders.models import Order, ReviewCase


def lock_buyer(buyer: User) -> None:
    lock_subject(f"buyer:{buyer.pk}")


def lock_domain(name: str) -> Domain | None:
    return Domain.objects.filter(name=name).locked().first()


def lock_order(order: Order) -> Order:
    """Lock the order's name and then the order, and give the order as it is now."""
    domain = lock_row(Domain, order.domain_id)
    order = lock_row(Order, order.pk)
    order.domain = domain
    return order


def lock_discount(code: str) -> DiscountCode | None:
    return locked(DiscountCode.objects.filter(code=code)).first()


def lock_case(case: ReviewCase) -> ReviewCase:
    return lock_row(ReviewCase, case.pk)
