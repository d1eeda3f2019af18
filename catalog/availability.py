"""The one answer to whether a name can be sold."""

from datetime import date, timedelta
from enum import Enum, auto

from django.conf import settings
from django.utils import timezone

from catalog.models import Domain


class Sale(Enum):
    PUBLIC = auto()
    PRIVATE = auto()
    # An order that is already placed outlasts unlisting, and the start of the margin before expiry.
    PLACED = auto()


class Obstacle(Enum):
    SOLD = auto()
    WITHHELD = auto()
    UNLISTED = auto()
    EXPIRY = auto()
    OTHER_MODE = auto()


def end_of_margin() -> date:
    """A name that expires by this day is off sale, since its transfer might not finish in time."""
    return timezone.now().date() + timedelta(days=settings.EXPIRY_MARGIN_DAYS)


def obstacle_to(sale: Sale, domain: Domain) -> Obstacle | None:
    """What keeps this name from being sold so. Whether another order holds it is the orders' business."""
    last_day = timezone.now().date() - timedelta(days=1) if sale is Sale.PLACED else end_of_margin()
    if domain.status == Domain.Status.SOLD:
        return Obstacle.SOLD
    if domain.status == Domain.Status.WITHHELD:
        return Obstacle.WITHHELD
    if domain.status == Domain.Status.UNLISTED and sale is Sale.PUBLIC:
        return Obstacle.UNLISTED
    if domain.expires_on and domain.expires_on <= last_day:
        return Obstacle.EXPIRY
    if sale is not Sale.PLACED and domain.account and domain.account.live != settings.LIVE:
        return Obstacle.OTHER_MODE
    return None
