"""Reading each connected marketplace's sales and listings. A list never proves that a name is absent."""

from datetime import datetime, timedelta
from uuid import uuid4

from django.db import transaction
from django.utils import timezone

from catalog.models import Domain
from catalog.status import lock
from core.outbox.lease import fenced
from fulfillment.marketplaces import accounts, sightings, wishes
from fulfillment.marketplaces.adapters.base import Entry, Market, Seen
from fulfillment.marketplaces.jobs import SendPrices, SyncListings
from fulfillment.marketplaces.models import Listing, Marketplace
from fulfillment.registrars.base import RateLimited, Unknown
from fulfillment.registrars.failures import Failure

SYNC_EVERY = timedelta(hours=6)
# It leaves most of the rate limit to delisting and the gate.
PAUSE = timedelta(seconds=2)  # For each request.
LOOKS_AT_A_TIME = 10


def watch_marketplaces() -> None:
    now = timezone.now()
    for marketplace in accounts.connected():
        if marketplace.adapter and marketplace.adapter.reports_sales:
            _read_sales(marketplace)
        if marketplace.sync_began_at or _is_due(marketplace):
            SyncListings(marketplace.pk).enqueue(f"{marketplace.pk}:{now:%F %H}")
        if marketplace.prices_in_step:
            SendPrices(marketplace.pk).enqueue(f"{marketplace.pk}:{now:%F %R}")
    wishes.follow_the_overlooked()


def _read_sales(marketplace: Marketplace) -> None:
    try:
        sightings.read_sales(accounts.connect(marketplace), marketplace)
    except accounts.FAILURES as error:
        accounts.note_outcome(marketplace, "sales", error)
    else:
        accounts.note_outcome(marketplace, "sales")


def _is_due(marketplace: Marketplace) -> bool:
    return marketplace.listed_at is None or timezone.now() - marketplace.listed_at >= SYNC_EVERY


@transaction.atomic
def sync_now(marketplace: Marketplace) -> None:
    Marketplace.objects.filter(pk=marketplace.pk, sync_began_at=None).update(sync_began_at=timezone.now())
    SyncListings(marketplace.pk).enqueue(str(uuid4()))


def sync_listings(marketplace_id: int) -> datetime | None:
    """One page a run, from the stored place. After a failure the watch starts it again within the hour."""
    with accounts.turn_at(f"marketplace:{marketplace_id}"):
        marketplace = accounts.connected().filter(pk=marketplace_id).first()
        if marketplace is None or not (marketplace.sync_began_at or _is_due(marketplace)):
            return None
        try:
            pause = _read_on(accounts.connect(marketplace), marketplace)
        except accounts.FAILURES as error:
            accounts.note_outcome(marketplace, "list", error)
            return timezone.now() + error.retry_after if isinstance(error, RateLimited) else None
        if pause:
            return timezone.now() + pause
        accounts.note_outcome(marketplace, "list")
        wishes.follow_the_overlooked()
    return None


def _read_on(market: Market, marketplace: Marketplace) -> timedelta | None:
    """Gives the pause before the next part, if there is one."""
    row, asked_at = Marketplace.objects.filter(pk=marketplace.pk), timezone.now()
    began_at, page = marketplace.sync_began_at or asked_at, market.page(marketplace.sync_place)
    place = marketplace.sync_place + len(page.entries)
    if page.is_last and page.total not in (None, place):
        row.update(sync_place=0)
        raise Unknown(Failure.PAGES_MISCOUNTED())
    _note_page(marketplace, page.entries, asked_at)
    if not page.is_last:
        row.update(sync_began_at=began_at, sync_place=place)
        return PAUSE
    row.update(sync_began_at=began_at)
    listings = Listing.objects.filter(marketplace=marketplace, taken_off=False, gap_since=None)
    missing = listings.filter(seen_at__lt=began_at)
    for listing in missing.select_related("domain")[:LOOKS_AT_A_TIME]:
        sightings.look(market, marketplace, listing.domain)
    if missing.exists():
        return PAUSE * (LOOKS_AT_A_TIME + 1)
    with fenced():
        gone = listings.filter(seen=Seen.ABSENT)
        gone.filter(domain__in=lock(Domain.objects.filter(pk__in=gone.values("domain")))).delete()
        row.update(sync_began_at=None, sync_place=0, listed_at=timezone.now())
    return None


def _note_page(marketplace: Marketplace, entries: list[Entry], asked_at: datetime) -> None:
    """Names that the catalogue lacks are passed over, and so are never touched."""
    by_name = {entry.name: entry for entry in entries}
    domains = Domain.objects.filter(name__in=by_name)
    listings = Listing.objects.filter(marketplace=marketplace, domain__in=domains)
    known, unchanged = {listing.domain_id: listing for listing in listings}, []
    for domain in domains:
        entry, listing = by_name[domain.name], known.get(domain.pk)
        if listing and all(
            getattr(listing, key) == value for key, value in sightings.values_of(entry).items()
        ):
            unchanged.append(domain.name)
        else:
            sightings.note(marketplace, domain, entry, asked_at)
    with fenced():
        same = lock(Domain.objects.named(unchanged))
        listings.filter(domain__in=same, seen_at__lt=asked_at).update(seen_at=asked_at)
