"""Answers the questions of `catalog.claims`."""

from django.db.models import Q, QuerySet

from orders.models import Order, ReviewCase
from orders.offers.models import Offer
from orders.reasons import Reason

_IS_PAID = Q(first_paid_at__isnull=False) | Q(in_hand_over=True)


def holding() -> QuerySet[Order]:
    return Order.objects.filter(holds_name=True)


def under_way() -> QuerySet[Order]:
    return holding().filter(fulfilled_at=None).alias(is_paid=_IS_PAID)


def promised() -> QuerySet[Offer]:
    return Offer.objects.reserving()


def paid() -> QuerySet[Order]:
    return holding().filter(_IS_PAID)


def handed_over() -> QuerySet[Order]:
    return Order.objects.exclude(fulfilled_at=None)


def is_paid_without_order(name: str) -> bool:
    return ReviewCase.objects.open().filter(reason=Reason.UNKNOWN_ORDER, evidence__name=name).exists()
