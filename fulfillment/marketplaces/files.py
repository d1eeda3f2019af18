"""Marketplaces' own files: learning from one what is listed there, and writing theirs for an upload."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import chain
from typing import IO, NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone

from catalog.models import Domain
from catalog.names import InvalidName, parse_name
from catalog.portfolio.export import as_csv
from catalog.portfolio.file_types import read_tables
from catalog.portfolio.header_row import find_portfolio
from catalog.portfolio.tables import FileError
from catalog.states import State, in_state
from core.money import Money
from fulfillment.marketplaces import wishes
from fulfillment.marketplaces.adapters import sedo
from fulfillment.marketplaces.models import Listing, Marketplace

AFTERNIC_COLUMNS = (
    "Domain,Buy Now Price,Floor Price,Min Offer,Lease to Own,Max Lease Period,Sale Lander,"
    "Show Buy Now Option,Show Lease to Own Option,Show Make Offer Option,Hidden"
)
AFTERNIC_LEAST_DOLLARS = 20
SEDO_COLUMNS = "Domain Name,Selling Option,For Sale,Price,Minimum Price,Currency,Action Type"
_SEDO_CURRENCIES = ("", *sedo.CURRENCIES.values())
_SEDO_TAKES = Q(currency__in=_SEDO_CURRENCIES, offer_currency__in=_SEDO_CURRENCIES)


class Imported(NamedTuple):
    matched: int
    unmatched: int
    unreadable_rows: list[int]


def import_listings(marketplace: Marketplace, file: IO[bytes]) -> Imported:
    """Only names are read, and nothing is forgotten: a file can be cut short. Raises FileError."""
    names, unreadable = read_names(file)
    now, keys = timezone.now(), Domain.objects.named(names).order_by("pk").values_list("pk", flat=True)
    rows = [Listing(marketplace=marketplace, domain_id=key, seen_at=now) for key in keys]
    with transaction.atomic():
        Listing.objects.bulk_create(
            rows,
            batch_size=2000,
            update_conflicts=True,
            unique_fields=["marketplace", "domain"],
            update_fields=["seen_at"],
        )
        Marketplace.objects.filter(pk=marketplace.pk).update(listed_at=now)
        wishes.follow_the_overlooked()
    return Imported(len(rows), len(names) - len(rows), unreadable)


def left_out(marketplace: Marketplace) -> QuerySet[Listing]:
    """What an earlier file had and the latest lacks, but for names that were to come off there anyway."""
    listings = Listing.objects.filter(marketplace=marketplace, taken_off=False)
    return listings.filter(seen_at__lt=F("marketplace__listed_at"))


def read_names(file: IO[bytes]) -> tuple[set[str], list[int]]:
    """The names, and the numbers of the rows that hold none."""
    portfolio = find_portfolio(read_tables(file), {})
    index, names, unreadable = portfolio.layout.indexes["domain"][0], set(), []
    for number, cells in portfolio.rows():
        try:
            names.add(parse_name(str(cells[index]), allow_reserved=not settings.LIVE).ascii)
        except (InvalidName, IndexError):
            unreadable.append(number)
    if not names:
        raise FileError("The file has no names.")
    return names, unreadable


def for_sale() -> QuerySet[Domain]:
    """An upload must not put a name that is promised here back on sale there."""
    free, reserved = (in_state(Domain.objects.all(), state) for state in (State.FOR_SALE, State.RESERVED))
    return (free | reserved.filter(status=Domain.Status.LISTED)).exclude(pk__in=wishes.committed())


def counts() -> dict[str, int]:
    """How many names the files hold, and how many prices each cannot carry."""
    whole_dollars = Q(currency="USD", price_minor__gte=AFTERNIC_LEAST_DOLLARS * 100, cents=0)
    return (
        for_sale()
        .annotate(cents=F("price_minor") % 100)
        .aggregate(
            names=Count("pk"),
            blank_at_afternic=Count("pk", filter=Q(price_minor__gt=0) & ~whole_dollars),
            not_at_sedo=Count("pk", filter=~_SEDO_TAKES),
        )
    )


def afternic_file() -> Iterator[str]:
    """A blank keeps what Afternic has, so it stands for each amount that is not in whole dollars."""
    header = AFTERNIC_COLUMNS.split(",")
    rows = ([each.name, *map(_dollars, (each.price, each.floor, each.min_offer))] for each in _rows())
    return as_csv(chain([header], ([*row, *[""] * (len(header) - len(row))] for row in rows)))


def _dollars(amount: Money | None) -> int | None:
    if (
        amount
        and amount.currency == "USD"
        and not amount.decimal % 1
        and amount.decimal >= AFTERNIC_LEAST_DOLLARS
    ):
        return int(amount.decimal)
    return None


def sedo_file() -> Iterator[str]:
    """Sedo has no floor, so that stays out. So do names that are priced in a currency that it lacks."""
    rows = map(_sedo_row, _rows(_SEDO_TAKES))
    return as_csv(chain([list[object](SEDO_COLUMNS.split(","))], rows))


def _sedo_row(domain: Domain) -> list[object]:
    is_fixed = (domain.price_minor or 0) >= sedo.LEAST_FIXED_PRICE_MINOR
    amounts: list[Decimal | None] = [
        each.decimal if each else None for each in (domain.price, domain.min_offer)
    ]
    currency = domain.currency or domain.offer_currency
    return [domain.name, "BUY_NOW" if is_fixed else "MAKE_OFFER", "yes", *amounts, currency, ""]


def _rows(*conditions: Q) -> Iterator[Domain]:
    fields = "name", "price_minor", "currency", "floor_minor", "min_offer_minor", "offer_currency"
    return for_sale().filter(*conditions).only(*fields).order_by("name").iterator(chunk_size=2000)
