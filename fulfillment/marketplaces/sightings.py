"""Writing down what a marketplace says of a name: how it is listed, or that it was sold."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone

from catalog.editing import record_sale_elsewhere
from catalog.models import Domain
from catalog.status import set_status
from core.locks import lock_row
from core.outbox import lease
from fulfillment.marketplaces.accounts import FAILURES
from fulfillment.marketplaces.adapters.base import Entry, Market, Sale, Seen
from fulfillment.marketplaces.models import Listing, Marketplace, ReportedSale
from orders.cases import open_case
from orders.reasons import Reason

# A sale can be reported late, and cancelled later still.
LOOK_BACK = timedelta(days=30)
# A sale that has only just been made might pass for a purchase, so until then it is asked about each time.
SETTLED_AFTER = timedelta(hours=1)


@contextmanager
def under_lock(domain: Domain) -> Iterator[Domain]:
    with lease.fenced():
        yield lock_row(Domain, domain.pk)


def values_of(entry: Entry) -> dict[str, object]:
    """The listing's fields that this entry settles."""
    if entry.state != Seen.ON_SALE:
        return {"seen": entry.state}
    return {
        "seen": entry.state,
        "known_off": False,
        "price_minor": entry.price.minor if entry.price else None,
        "currency": entry.price.currency if entry.price else "",
        "least_minor": entry.least_minor,
        "terms": entry.terms,
    }


def look(market: Market, marketplace: Marketplace, domain: Domain) -> Entry:
    lease.renew()
    asked_at = timezone.now()
    entry = market.entry(domain.name)
    note(marketplace, domain, entry, asked_at)
    return entry


def note(marketplace: Marketplace, domain: Domain, entry: Entry, asked_at: datetime) -> None:
    with under_lock(domain) as domain:
        listing = Listing.objects.filter(marketplace=marketplace, domain=domain)
        before = listing.first()
        if before is None and entry.state != Seen.ABSENT:
            Listing.objects.create(
                marketplace=marketplace, domain=domain, seen_at=asked_at, **values_of(entry)
            )
        elif not listing.filter(seen_at__lte=asked_at).update(seen_at=asked_at, **values_of(entry)):
            return  # A later look got here first.
        was_sold = before is not None and before.seen == Seen.SOLD
        if entry.state == Seen.SOLD and not was_sold:
            _record(marketplace, domain, Sale(domain.name, _sighting(domain) + asked_at.isoformat()))
        elif entry.state == Seen.ON_SALE and was_sold:
            _cancel_sightings(marketplace, domain)


def _sighting(domain: Domain) -> str:
    """How the reference of a sale begins that only the listing's status showed."""
    return f"{domain.name} seen "


def _cancel_sightings(marketplace: Marketplace, domain: Domain) -> None:
    """The purchase that was under way fell through. A sale in the list of sales outweighs the listing."""
    references = list(_standing(marketplace, domain).values_list("reference", flat=True))
    if all(each.startswith(_sighting(domain)) for each in references):
        for reference in references:
            _cancel(marketplace, domain, reference)


def read_sales(market: Market, marketplace: Marketplace) -> None:
    lease.renew()
    asked_at = timezone.now()
    reported = market.sales((marketplace.sales_read_at or asked_at) - LOOK_BACK)
    domains = {each.name: each for each in Domain.objects.filter(name__in=[sale.name for sale in reported])}
    stored = ReportedSale.objects.filter(marketplace=marketplace)
    known = set(stored.filter(domain__in=domains.values()).values_list("reference", flat=True))
    unsettled = []
    for sale in reported:
        domain = domains.get(sale.name)
        if domain is None or (sale.at and domain.bought_on and sale.at.date() < domain.bought_on):
            continue
        if sale.cancelled:
            _cancel(marketplace, domain, sale.reference)
        elif sale.reference not in known:
            unsettled.append((domain, sale))
    try:
        while unsettled:
            _settle(market, marketplace, *unsettled[-1])  # The latest matters most.
            unsettled.pop()
    except FAILURES:
        for domain, _sale in unsettled:
            _doubt(marketplace, domain)
        raise
    Marketplace.objects.filter(pk=marketplace.pk).update(sales_read_at=asked_at)


def _settle(market: Market, marketplace: Marketplace, domain: Domain, sale: Sale) -> None:
    lease.renew()
    is_ours = market.is_ours(sale)
    with under_lock(domain) as domain:
        if is_ours:
            _record(marketplace, domain, sale)
        elif sale.at and timezone.now() - sale.at >= SETTLED_AFTER:
            ReportedSale.objects.get_or_create(
                marketplace=marketplace,
                reference=sale.reference,
                domain=domain,
                defaults={"is_purchase": True},
            )


def _doubt(marketplace: Marketplace, domain: Domain) -> None:
    """It may have sold, even if it had come off sale there. The gate now waits for an answer."""
    with under_lock(domain):
        Listing.objects.update_or_create(
            marketplace=marketplace,
            domain=domain,
            defaults={"known_off": False},
            create_defaults={"seen": Seen.ABSENT},
        )


def _record(marketplace: Marketplace, domain: Domain, sale: Sale) -> None:
    """An order that holds the name follows it: it takes no more money, or stops for staff."""
    if not ReportedSale.objects.get_or_create(
        marketplace=marketplace, reference=sale.reference, domain=domain
    )[1]:
        return
    if domain.is_sold_here or (domain.venue and not marketplace.is_venue_of(domain)):
        order = domain.orders.filter(holds_name=True).first()
        first = {"order": order.number, "paid": order.amount} if order else {"venue": domain.venue}
        evidence = {"name": domain.name, **first, "also_sold_at": marketplace.name, "sold_for": sale.price}
        open_case(Reason.SOLD_TWICE, domain.name, evidence=evidence)
        return
    # Otherwise the next reading of the list would take the same sale for news.
    Listing.objects.filter(marketplace=marketplace, domain=domain, seen=Seen.ON_SALE).update(seen=Seen.SOLD)
    actor = f"marketplace {marketplace}"
    try:
        record_sale_elsewhere(
            domain,
            actor,
            price=sale.price or domain.sale_price,
            commission_minor=sale.commission_minor if sale.price else domain.commission_minor,
            venue=marketplace.name,
            sold_on=timezone.localdate(min(sale.at, timezone.now())) if sale.at else None,
            stop_sale=True,
        )
    except ValidationError:  # The name is gone, whatever is wrong with the amounts.
        row = Domain.objects.filter(pk=domain.pk)
        set_status(row, Domain.Status.SOLD, actor)
        row.update(venue=marketplace.name)


def _standing(marketplace: Marketplace, domain: Domain) -> QuerySet[ReportedSale]:
    return ReportedSale.objects.filter(
        marketplace=marketplace, domain=domain, cancelled=False, is_purchase=False
    )


def _cancel(marketplace: Marketplace, domain: Domain, reference: str) -> None:
    """Only the seller can say that the name is still theirs."""
    standing = _standing(marketplace, domain).filter(reference=reference)
    with under_lock(domain) as domain:
        if standing.update(cancelled=True) and marketplace.is_venue_of(domain):
            evidence = {"name": domain.name, "venue": marketplace.name, "reference": reference}
            open_case(Reason.SALE_CANCELLED, domain.name, evidence=evidence)
