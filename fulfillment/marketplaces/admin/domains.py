"""What Domains gains: where else each name is listed. The catalogue itself knows nothing of marketplaces."""

from typing import Any

from django.contrib import admin
from django.db.models import Exists, OuterRef, Prefetch, QuerySet, prefetch_related_objects
from django.http import HttpRequest
from django.urls import path
from django.utils.html import format_html_join

from catalog.admin.additions import ADDITIONS, Addition
from catalog.models import Domain
from fulfillment.marketplaces.adapters.base import Seen
from fulfillment.marketplaces.admin import pages, wording
from fulfillment.marketplaces.models import Listing, Marketplace


class ElsewhereFilter(admin.SimpleListFilter):
    title = "on sale elsewhere"
    parameter_name = "elsewhere"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        places = [(str(each.pk), each.name) for each in Marketplace.objects.all()]
        return [*places, ("none", "Nowhere else")] if places else []

    def has_output(self) -> bool:
        # Django drops a filter that has no choices, and an action would then take every name.
        return super().has_output() or bool(self.value())

    def queryset(self, request: HttpRequest, queryset: QuerySet[Domain]) -> QuerySet[Domain]:
        value, on_sale = self.value(), Listing.objects.filter(domain=OuterRef("pk"), seen=Seen.ON_SALE)
        if not value:
            return queryset
        if value == "none":
            return queryset.exclude(Exists(on_sale))
        known = value in dict(self.lookup_choices)
        return (
            queryset.filter(Exists(on_sale.filter(marketplace=int(value))))
            if known
            else queryset.filter(pk=0)
        )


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
