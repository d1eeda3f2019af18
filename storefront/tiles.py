"""Names as the tiles of a list. Drawing them is most of its cost, so each process keeps those it drew."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from core.languages.active import active_language
from core.languages.tags import moment
from core.money import Money
from storefront.listings import Listing

MAX_DESCRIPTION = 200  # more than the two lines that show


class Tile(NamedTuple):
    """All that a tile shows. It is the key of the cache, so a tile is never out of date."""

    language: str
    path: str
    look: str
    name: str
    display_name: str
    ending: str
    description: str
    price: Money | None
    is_held: bool
    is_sold: bool
    reserved_until: str


def tiles_of(listings: Iterable[Listing]) -> SafeString:
    language = active_language()
    return SafeString("".join(_drawn(_tile(listing, language)) for listing in listings))


def _tile(listing: Listing, language: str) -> Tile:
    domain = listing.domain
    return Tile(
        language=language,
        path=listing.path,
        look=listing.look,
        name=domain.name,
        display_name=domain.display_name,
        ending=domain.ending,
        description=domain.description[:MAX_DESCRIPTION],
        price=domain.price,
        is_held=listing.hold is not None,
        is_sold=listing.is_sold,
        reserved_until=moment(listing.reserved_until),
    )


@lru_cache(maxsize=2048)
def _drawn(tile: Tile) -> str:
    return render_to_string("storefront/partials/tile.html", {"tile": tile})
