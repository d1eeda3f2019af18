"""What Domains gains: where else each name is listed. The catalogue itself knows nothing of marketplaces."""

from typing import Any

from django.contrib import admin
from django.db.models import Exists, OuterRef, Prefetch, QuerySet, prefetch_related_objects
from django.http import HttpRequest
from django.urls import path
from django.utils.html import format_html_join

from catalog.admin.additions import ADDITIONS, Addition
from catalog.admin.filters import DomainFilter
from catalog.models import Domain
from fulfillment.marketplaces.adapters.base import Seen
from fulfillment.marketplaces.admin import pages, wording
from fulfillment.marketplaces.models import Listing, Marketplace


class ElsewhereFilter(DomainFilter):
    title = "on sale elsewhere"
    parameter_name = "elsewhere"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        places = [(str(each.pk), each.name) for each in Marketplace.objects.all()]
        return [*places, ("none", "Nowhere else")] if places else []

    def narrow(self, domains: QuerySet[Domain], value: str) -> QuerySet[Domain]:
        on_sale = Listing.objects.filter(domain=OuterRef("pk"), seen=Seen.ON_SALE)
        if value == "none":
            return domains.exclude(Exists(on_sale))
        if value not in dict(self.lookup_choices):
            return domains.filter(pk=0)
        return domains.filter(Exists(on_sale.filter(marketplace=int(value))))


def attach(domains: list[Domain]) -> None:
    listings = Listing.objects.select_related("marketplace").order_by("marketplace__name")
    prefetch_related_objects(domains, Prefetch("market_listings", listings))


def notes(domain: Domain) -> list[str]:
    return [_in_short(listing) for listing in domain.market_listings.all()]


def also_listed(domain: Domain) -> str:
    attach([domain])
    lines = ([_in_full(listing)] for listing in domain.market_listings.all())
    return format_html_join("", "<div>{}</div>", lines) or "Nowhere that the shop knows of."


def _in_short(listing: Listing) -> str:
    return f"{listing.marketplace}: {wording.standing(listing)}"


def _in_full(listing: Listing) -> str:
    price = f" ({listing.price})" if listing.price else ""
    return f"{_in_short(listing)}{price}. {wording.failure(listing.problem) if listing.problem else ''}"


# Under `import/`, where the proxy lets large files through.
_UPLOAD = path("import/listings/<int:pk>/", admin.site.admin_view(pages.upload), name="marketplace_upload")

ADDITIONS.append(Addition("Other marketplaces", also_listed, notes, attach, ElsewhereFilter, urls=[_UPLOAD]))
