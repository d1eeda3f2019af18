"""Watching names at no connected registrar through RDAP: a few at a time, and those near expiry first."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import date, datetime, timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from catalog.models import Domain, StatusReason
from core.bulkhead import TooSlow
from core.outbox import lease
from fulfillment.custody import listings
from fulfillment.custody.listings import Custody, SyncReport, expiry_obstacle
from fulfillment.custody.models import RegistryLook
from fulfillment.registrars.directory import by_key_or_name
from fulfillment.tracking import rdap
from fulfillment.tracking.rdap import Registration

ACTOR = "registry watch"
LOOKS_IN_A_ROUND = 20
USUAL_PAUSE, PAUSE_NEAR_EXPIRY = timedelta(days=7), timedelta(days=1)
# From a week before the seller is warned, until the name has long been deleted.
NEAR_BEFORE, NEAR_AFTER = timedelta(days=21), timedelta(days=90)

_WATCHED = Q(account=None) & (
    Q(status__in=Domain.ON_OFFER) | Q(status_reason__in=[StatusReason.EXPIRING, StatusReason.FROZEN])
)


def watch_registries() -> None:
    one_round(SyncReport())


def one_round(report: SyncReport) -> SyncReport:
    """A registry that fails to answer is not asked again in it."""
    silent: set[str] = set()
    left = LOOKS_IN_A_ROUND
    while left and (domains := next(filter(None, _due(silent, left)), None)):
        for domain in domains:
            left -= 1
            if not look_at(domain, report):
                silent.add(domain.ending)
                break
    return report


def _due(silent: set[str], most: int) -> Iterator[list[Domain]]:
    now = timezone.now()
    leaving = listings.orders_in_hand_over().filter(domain=OuterRef("pk"))
    names = Domain.objects.filter(_WATCHED, ~Exists(leaving)).exclude(ending__in=silent)
    margin = timedelta(days=settings.EXPIRY_MARGIN_DAYS)
    near = names.filter(expires_on__range=(now.date() - NEAR_AFTER, now.date() + margin + NEAR_BEFORE))
    yield list(near.filter(~looked_at(since=now - PAUSE_NEAR_EXPIRY)).order_by("expires_on")[:most])
    yield list(names.filter(~looked_at())[:most])
    old = RegistryLook.objects.filter(at__lte=now - USUAL_PAUSE, domain__in=names)
    yield [look.domain for look in old.select_related("domain").order_by("at")[:most]]


def looked_at(since: datetime | None = None) -> Exists:
    looks: QuerySet[RegistryLook] = RegistryLook.objects.filter(domain=OuterRef("pk"))
    return Exists(looks.filter(at__gt=since) if since else looks)


def look_at(domain: Domain, report: SyncReport) -> bool:
    """False if the registry failed to answer."""
    try:
        (registration, expires_on), has_answered = rdap.ask_with_expiry(domain.name) or (None, None), True
    except (rdap.Unanswered, TooSlow):
        registration, expires_on, has_answered = None, None, False
    now, today = timezone.now(), timezone.now().date()
    with lease.fenced():
        same = Domain.objects.filter(_WATCHED, pk=domain.pk)
        if current := same.locked().first():
            look = RegistryLook.objects.filter(domain=current).first() or RegistryLook(domain=current)
            before = look.registration and Registration(**look.registration)
            loss = _loss(current, before, registration) if registration else ""

            def judge(custody: Custody) -> Custody:
                if registration is None and custody.status_reason == StatusReason.FROZEN:
                    return custody
                expiry = expires_on or custody.expires_on
                return custody._replace(
                    expires_on=expiry, status_reason=loss or expiry_obstacle(expiry, today)
                )

            listings.update(same, judge, ACTOR, f"Found in the registries' records on {today}", report)
            # Staff who list a name again have seen this record, so the next one is compared with it.
            look.at, look.registration = now, asdict(registration) if registration else look.registration
            look.save()
    return has_answered


def _loss(domain: Domain, before: Registration | None, now: Registration) -> str:
    """What the record shows for certain. An owner is not in it, nor a move within one registrar."""
    if _has_dropped(before, now, domain.expires_on):
        return StatusReason.DROPPED
    if now.barred_by in rdap.LAPSED:
        return StatusReason.FROZEN
    named = by_key_or_name(domain.registrar)
    seller_knows = named is not None and named == rdap.brand_of(now)
    moved = before is not None and rdap.is_at_another_company(before, now)
    return StatusReason.CHANGED_REGISTRAR if moved and not seller_knows else ""


def _has_dropped(before: Registration | None, now: Registration, our_term_ends: date | None) -> bool:
    if not now.registered_on:
        return False
    if before and before.registered_on:
        return rdap.has_dropped(before, now)
    return our_term_ends is not None and date.fromisoformat(now.registered_on) > our_term_ends
