"""A leased name must stay the seller's, and be renewed, until its last instalment."""

from datetime import UTC, datetime, time, timedelta

from django.conf import settings
from django.utils import timezone

from catalog.models import Domain, StatusReason
from catalog.status import withhold
from core.outbox.errors import Later
from core.outbox.lease import fenced
from fulfillment.custody import watch
from fulfillment.custody.accounts import using
from fulfillment.custody.listings import SyncReport
from fulfillment.registrars.base import RegistrarError
from orders.cases import close_cases, open_case
from orders.evidence_kinds import NameTrouble
from orders.models import Order
from orders.reasons import Reason, Resolution
from payments.collecting.attempts import is_off_sale
from payments.leases.position import Position

ACTOR = "check before a lease's charge"
# Before the name goes off sale for being close to its expiry. It is longer than from one charge to the next.
NOTICE = timedelta(days=35)
PATIENCE = timedelta(days=1)


def doubt_about(domain: Domain) -> str:
    """Ask now whether the name is still there, since the last sync may be months old. Empty if it is.

    A name that has gone is withheld. Of one in no connected account, only its registry can say that.
    """
    if domain.account is None:
        watch.look_at(domain, SyncReport())
        return ""
    try:
        with using(domain.account) as registrar:
            holding = registrar.holding(domain.name)
    except (RegistrarError, Later):
        return NameTrouble.UNCONFIRMED
    if holding and holding.movable is None:
        return NameTrouble.UNCONFIRMED
    if holding and holding.movable:
        return ""
    with fenced():
        withhold(domain.name, StatusReason.FROZEN if holding else StatusReason.NOT_IN_ACCOUNT, ACTOR)
    return NameTrouble.OFF_SALE


def warn_staff(order: Order, doubt: str) -> datetime | None:
    """Call under the order's lock. Gives the time at which the name's expiry will need a warning."""
    position, now, expires_on = Position(order), timezone.now(), order.domain.expires_on
    margin = timedelta(days=settings.EXPIRY_MARGIN_DAYS)
    expiry = datetime.combine(expires_on, time.min, UTC) if expires_on else None
    # Staff may dismiss the warning, so they are told again once the name has expired.
    warnings = [expiry - margin - NOTICE, expiry + timedelta(days=1)] if expiry else []
    trouble = None
    if is_off_sale(order):
        trouble = NameTrouble.OFF_SALE
    elif doubt and position.charge_at and now - position.charge_at >= PATIENCE:
        trouble = NameTrouble.UNCONFIRMED
    elif any(at <= now for at in warnings):
        trouble = NameTrouble.EXPIRING
    has_own_case = order.cases.open().filter(reason=Reason.NAME_GONE).exists()
    if trouble and position.has_begun and not has_own_case:
        evidence = {"problem": trouble(), "expires_on": expires_on and expires_on.isoformat()}
        open_case(Reason.LEASED_NAME, order.number, evidence=evidence, order=order)
    else:
        close_cases(Reason.LEASED_NAME, order.number, Resolution.NO_LONGER_NEEDED)
    return next((at for at in warnings if at > now), None) if position.has_begun else None


def is_watched(order: Order) -> bool:
    """A renewal announces itself to nobody, so while staff are being warned the name is looked at daily."""
    return order.cases.open().filter(reason=Reason.LEASED_NAME).exists()
