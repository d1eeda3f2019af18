"""What a page tells search engines and link previews about itself."""

import json
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from core.money import Money
from seller.settings import shop_settings
from storefront import pictures
from storefront.listings import Listing, path_of

MAX_DESCRIPTION = 200
# With these escaped, no text can end the script element that holds it.
_INERT = {ord(each): f"\\u{ord(each):04x}" for each in "<>&"}


@dataclass(frozen=True)
class Preview:
    title: str
    description: str
    path: str
    schema: dict[str, Any] | None = None  # in the terms of schema.org
    picture: str = ""  # a wide one's path

    @property
    def json_ld(self) -> SafeString:
        data = {"@context": "https://schema.org", **(self.schema or {})}
        return mark_safe(json.dumps(data).translate(_INERT))  # noqa: S308


def of_home() -> Preview:
    shop = shop_settings()
    site = {"@type": "WebSite", "name": shop.name, "url": f"{settings.SITE_URL}/", "publisher": _seller()}
    description = shop.headline or _("Domain names for sale, direct from their owner.")
    return Preview(_("Domain names for sale"), description, "/", site)


def of_list(category: str, path: str) -> Preview:
    title = _("Domain names for sale: %(category)s") % {"category": category} if category else _("All names")
    return Preview(title, _("Domain names for sale, direct from their owner."), path)


def of_name(listing: Listing, price: Money | None) -> Preview | None:
    """`price` is that of Buy now. A sold name has nothing to advertise."""
    if listing.is_sold:
        return None
    domain, url = listing.domain, settings.SITE_URL + listing.path
    words = {"name": domain.display_name, "price": price}
    if listing.hold:
        title = summary = _("%(name)s is reserved") % words
    else:
        title = _("%(name)s is for sale") % words
        summary = _("Buy %(name)s for %(price)s, direct from its owner.") % words if price else title
    description = " ".join(domain.description.split()) or summary
    if len(description) > MAX_DESCRIPTION:
        description = Truncator(description).chars(MAX_DESCRIPTION)
    product: dict[str, Any] = {
        "@type": "Product",
        "name": domain.display_name,
        "description": description,
        "url": url,
    }
    if price:
        product["offers"] = {
            "@type": "Offer",
            "price": str(price.decimal),
            "priceCurrency": price.currency,
            "availability": f"https://schema.org/{'OutOfStock' if listing.hold else 'InStock'}",
            "url": url,
            "seller": _seller(),
        }
    picture = path_of("picture", domain.name) if pictures.can_draw(domain.display_name) else ""
    if picture:
        product["image"] = settings.SITE_URL + picture
    return Preview(title, description, listing.path, product, picture)


def _seller() -> dict[str, str]:
    shop = shop_settings()
    logo = {"logo": settings.SITE_URL + shop.logo_url} if shop.logo_url else {}
    return {"@type": "Organization", "name": shop.name, **logo}
