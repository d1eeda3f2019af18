"""What a name's lander says, and reading that for many names at once."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from django.utils.text import Truncator

from catalog.models import Domain, RegistrarAccount
from catalog.names import is_look_alike
from core import sql
from core.money import Money
from orders.errors import Refusal
from orders.pricing.quote import Quote
from orders.sealing import buy_now_price
from storefront.leases import cheapest_lease
from storefront.listings import Listing, listing_of

MAX_DESCRIPTION = 300

_COLUMNS = (
    "id",
    "name",
    "display_name",
    "status",
    "hidden",
    "price_minor",
    "currency",
    "expires_on",
    "max_lease_months",
)
# A sign follows from its row, so it is made again only when that differs. The margin before expiry needs
# the date, and `xmin` changes with the settings, and the order or offer that holds the name.
_ROWS = f"""
    SELECT {", ".join(_COLUMNS)}, left(description, {2 * MAX_DESCRIPTION}),
        (SELECT live FROM catalog_registraraccount WHERE id = account_id),
        coalesce(
            (SELECT xmin FROM orders_order WHERE domain_id = catalog_domain.id AND holds_name),
            (SELECT xmin FROM offers_offer WHERE domain_id = catalog_domain.id AND holds_name)
        ), current_date, (SELECT xmin FROM seller_shopsettings)
    FROM catalog_domain WHERE name = """  # noqa: S608


class State(StrEnum):
    BUY = "buy"
    ASK = "ask"  # listed, but with no price that can be paid online today
    RESERVED = "reserved"
    SOLD = "sold"
    OFF_SALE = "off_sale"


class Shape(NamedTuple):
    """All that decides a page's markup. Names of one shape differ only in the words that fill it."""

    state: State
    has_price: bool
    has_lease: bool
    has_description: bool
    is_international: bool
    is_look_alike: bool


@dataclass(frozen=True, slots=True)
class Sign:
    row: tuple[Any, ...]
    domain_id: int
    name: str
    display_name: str
    state: State
    price: Money | None
    description: str
    lease: Quote | None
    drawn: dict[str, Any] = field(default_factory=dict, compare=False)  # kept for `pages`, by language

    @property
    def may_get_certificate(self) -> bool:
        return self.state in (State.BUY, State.ASK, State.RESERVED)

    @property
    def shape(self) -> Shape:
        is_international = self.display_name != self.name
        looks_alike = is_international and is_look_alike(self.display_name)
        return Shape(
            self.state,
            bool(self.price),
            bool(self.lease),
            bool(self.description),
            is_international,
            looks_alike,
        )


def read_signs(names: Collection[str], earlier: Mapping[str, Sign]) -> dict[str, Sign]:
    """Those of the names that the catalogue has. An earlier sign that still holds is given back itself."""
    if len(names) == 1:  # PostgreSQL would plan the other form anew each time.
        rows = sql.rows(_ROWS + "%s", *names)
    else:
        rows = sql.rows(_ROWS + "ANY(string_to_array(%s, ' '))", " ".join(names))
    signs = (old if (old := earlier.get(row[1])) and old.row == row else _sign(row) for row in rows)
    return {sign.name: sign for sign in signs}


def _sign(row: tuple[Any, ...]) -> Sign:
    *columns, description, account_is_live, hold, _today, _settings = row
    domain = Domain(**dict(zip(_COLUMNS, columns, strict=True)))
    if account_is_live is not None:
        domain.account = RegistrarAccount(live=account_is_live)
    state = _state_of(listing_of(domain) if hold else Listing(domain, None))
    price = domain.price if state in (State.BUY, State.ASK) else None
    description = "" if state in (State.SOLD, State.OFF_SALE) else " ".join(description.split())
    if len(description) > MAX_DESCRIPTION:
        description = Truncator(description).chars(MAX_DESCRIPTION, "…")
    lease = cheapest_lease(domain, price) if price and state is State.BUY else None
    return Sign(row, domain.pk, domain.name, domain.display_name, state, price, description, lease)


def _state_of(listing: Listing) -> State:
    if not listing.domain.has_public_page:
        return State.OFF_SALE
    if listing.is_sold:
        return State.SOLD
    if listing.hold:
        return State.RESERVED
    try:
        buy_now_price(listing.domain)
    except Refusal:
        return State.ASK
    return State.BUY
