"""Where a name stands for its seller: its status, its order and any obstacle, in one word."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Q, QuerySet, TextChoices
from django.utils import timezone

from catalog.availability import Obstacle, Sale, end_of_margin, obstacle_to
from catalog.claims import sales
from catalog.models import Domain, RegistrarAccount, StatusReason

EXPIRING_DAYS = 60


class State(TextChoices):
    FOR_SALE = "for_sale", "For sale"
    UNLISTED = "unlisted", "Unlisted"
    RESERVED = "reserved", "Reserved"
    PAID = "paid", "Paid"
    SOLD = "sold", "Sold"
    WITHHELD = "withheld", "Withheld"


# These keep a name from buyers although its status does not say so.
_WHY = {
    Obstacle.EXPIRY: StatusReason.EXPIRING.label,
    Obstacle.OTHER_MODE: "Its registrar account and the shop are not both live, or both in test mode",
}


def state_of(domain: Domain, hold: str | None) -> tuple[State, str]:
    """And why, if it is sold or withheld."""
    if domain.status not in Domain.ON_OFFER:
        return State(domain.status), domain.get_status_reason_display()
    if hold:
        return State(hold), ""
    if obstacle := obstacle_to(Sale.PRIVATE, domain):
        return State.WITHHELD, str(_WHY[obstacle])
    return State.FOR_SALE if domain.status == Domain.Status.LISTED else State.UNLISTED, ""


def in_state(domains: QuerySet[Domain], state: State) -> QuerySet[Domain]:
    orders, promised = sales().under_way(), sales().promised().values("domain")
    on_offer, held = Q(status__in=Domain.ON_OFFER), Q(pk__in=orders.values("domain")) | Q(pk__in=promised)
    match state:
        case State.SOLD:
            return domains.filter(status=state)
        case State.WITHHELD:
            return domains.filter(Q(status=state) | on_offer & _obstructed() & ~held)
        case State.RESERVED:
            unordered = promised.exclude(domain__in=orders.values("domain"))
            unpaid = orders.exclude(is_paid=True).values("domain")
            return domains.filter(on_offer, pk__in=unpaid.union(unordered, all=True))
        case State.PAID:
            return domains.filter(on_offer, pk__in=orders.filter(is_paid=True).values("domain"))
    status = Domain.Status.LISTED if state == State.FOR_SALE else Domain.Status.UNLISTED
    return domains.filter(~_obstructed(), ~held, status=status)


def expiring(domains: QuerySet[Domain]) -> QuerySet[Domain]:
    """Those that the seller still has to renew, or to let go."""
    today = timezone.now().date()
    soon = domains.filter(expires_on__range=(today, today + timedelta(days=EXPIRING_DAYS)))
    return soon.exclude(status=Domain.Status.SOLD)


def _obstructed() -> Q:
    """What `obstacle_to` finds beside the status."""
    other_mode = list(RegistrarAccount.objects.exclude(live=settings.LIVE).values_list("pk", flat=True))
    return Q(expires_on__lte=end_of_margin()) | Q(account__in=other_mode)
