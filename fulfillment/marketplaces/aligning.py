"""Closing the gap between what the shop wants of a listing and what it last saw. Each write is read back."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from django.utils import timezone

from fulfillment.marketplaces import accounts
from fulfillment.marketplaces.adapters.base import Market, Seen
from fulfillment.marketplaces.models import Listing, Wish
from fulfillment.marketplaces.sightings import look, read_sales, under_lock
from fulfillment.marketplaces.wishes import wish_for
from fulfillment.registrars.base import RateLimited, Unknown
from fulfillment.registrars.failures import Failure
from orders.cases import close_all, open_case
from orders.models import ReviewCase
from orders.models.case import CaseQuerySet
from orders.reasons import Reason, Resolution

SHORTEST_WAIT, LONGEST_WAIT = timedelta(seconds=5), timedelta(minutes=15)
ABOUT_A_LISTING = (Reason.DELIST, Reason.RELIST, Reason.SALE_UNKNOWN)


def align_listing(listing_id: int) -> datetime | None:
    with accounts.turn_at(f"listing:{listing_id}"), suppress(Listing.DoesNotExist):
        with _reconsidered(Listing.objects.get(pk=listing_id)) as listing:
            if listing.has_gap and not listing.marketplace.adapter:
                _leave_to_staff(listing)
        if not listing.has_gap:
            return None
        try:
            _close_gap(accounts.connect(listing.marketplace), listing)
        except accounts.FAILURES as error:
            return _try_again(listing, error)
        return timezone.now()  # The wish may have changed meanwhile.
    return None


@contextmanager
def _reconsidered(seen: Listing) -> Iterator[Listing]:
    """The listing as it is now, under its name's lock, with the wish that follows from the name."""
    with under_lock(seen.domain) as domain:
        listing = Listing.objects.select_related("marketplace").get(pk=seen.pk)
        listing.domain, wish = domain, wish_for(domain, listing.marketplace)
        if wish != listing.wanted:
            # A task that staff never did needs no undoing.
            if not listing.marketplace.adapter and _cases(listing).filter(reason=Reason.DELIST).exists():
                listing.seen, listing.taken_off = Seen.ON_SALE, False
            close_all(_cases(listing), Resolution.NO_LONGER_NEEDED)
            listing.wanted, listing.known_off, listing.gap_since = wish, False, None
        yield listing
        if listing.gap_since and not listing.has_gap:
            close_all(_cases(listing), Resolution.MARKETPLACE_ANSWERS)
        listing.gap_since = (listing.gap_since or timezone.now()) if listing.has_gap else None
        listing.problem = listing.problem if listing.has_gap else None
        listing.save()


def _close_gap(market: Market, seen: Listing) -> None:
    marketplace, domain = seen.marketplace, seen.domain
    state = look(market, marketplace, domain).state
    with _reconsidered(seen) as listing:
        takes_off = listing.wanted == Wish.OFF and state == Seen.ON_SALE
        # In any other state the seller has changed the listing there meanwhile, which stands.
        puts_back = listing.wanted == Wish.ON and listing.taken_off and state == market.when_off
        listing.taken_off |= takes_off
    if takes_off or puts_back:
        (market.take_off if takes_off else market.put_back)(domain.name, listing.terms or {})
        if look(market, marketplace, domain).state == state:
            raise Unknown(Failure.NOT_CARRIED_OUT())
    if listing.wanted == Wish.OFF and market.reports_sales:
        read_sales(market, marketplace)  # It may have sold just before it came off.
    with _reconsidered(seen) as now:
        if now.wanted == listing.wanted == Wish.OFF:
            now.known_off = now.seen != Seen.ON_SALE
        elif now.wanted == listing.wanted == Wish.ON:
            now.taken_off = False


def _try_again(seen: Listing, error: Exception) -> datetime:
    now = timezone.now()
    with _reconsidered(seen) as listing:
        listing.problem, since = accounts.problem_of(error), listing.gap_since or now
        if now - since >= accounts.PATIENCE:
            _ask_staff(listing, since)
    if isinstance(error, RateLimited):
        return now + min(error.retry_after, LONGEST_WAIT)
    return now + min(max(now - since, SHORTEST_WAIT), LONGEST_WAIT)


def _leave_to_staff(listing: Listing) -> None:
    is_off = listing.wanted == Wish.OFF
    if listing.taken_off != is_off:
        _ask_staff(listing, timezone.now())
    listing.taken_off = listing.known_off = is_off
    listing.seen = Seen.ABSENT if is_off else Seen.ON_SALE


def _ask_staff(listing: Listing, since: datetime) -> None:
    evidence = {
        "name": listing.domain.name,
        "marketplace": listing.marketplace.name,
        "price": listing.price,
        "reported_at": since.isoformat(),
    }
    open_case(Reason.DELIST if listing.wanted == Wish.OFF else Reason.RELIST, str(listing), evidence=evidence)


def _cases(listing: Listing) -> CaseQuerySet:
    return ReviewCase.objects.open().filter(reason__in=ABOUT_A_LISTING, subject=str(listing))
