"""What Domains gains: where else each name is listed. The catalogue itself knows nothing of marketplaces."""

from typing import Any

from django.contrib import admin
from django.db.models import Exists, OuterRef, Prefetch, QuerySet
from django.http import HttpRequest
from django.urls import URLPattern, path
from django.utils.html import format_html_join

from catalog.admin.domains import DomainAdmin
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
        return queryset.filter(Exists(on_sale.filter(marketplace=value))) if known else queryset.filter(pk=0)


admin.site.unregister(Domain)


@admin.register(Domain)
class ListedDomainAdmin(DomainAdmin):
    def get_list_filter(self, request: HttpRequest) -> Any:
        return [*super().get_list_filter(request), ElsewhereFilter]

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        return [*super().get_list_display(request), *(["elsewhere"] if Marketplace.objects.exists() else [])]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Domain]:
        listings = Listing.objects.select_related("marketplace").order_by("marketplace__name")
        return super().get_queryset(request).prefetch_related(Prefetch("market_listings", listings))

    def get_readonly_fields(self, request: HttpRequest, obj: Domain | None = None) -> list[str]:
        return [*super().get_readonly_fields(request, obj), "listed_at"]

    def get_fieldsets(self, request: HttpRequest, obj: Domain | None = None) -> Any:
        sections = list(super().get_fieldsets(request, obj))
        if obj and obj.market_listings.all():
            sections.insert(-1, ("Other marketplaces", {"fields": ["listed_at"]}))
        return sections

    def elsewhere(self, domain: Domain) -> str:
        return _lines([_in_short(listing) for listing in domain.market_listings.all()]) or "–"

    def listed_at(self, domain: Domain) -> str:
        return _lines([_in_full(listing) for listing in domain.market_listings.all()])

    def get_urls(self) -> list[URLPattern]:
        # Under `import/`, where the proxy lets large files through.
        view = self.admin_site.admin_view(pages.upload)
        return [path("import/listings/<int:pk>/", view, name="marketplace_upload"), *super().get_urls()]


def _in_short(listing: Listing) -> str:
    return ": ".join(filter(None, (listing.marketplace.name, wording.standing(listing))))


def _in_full(listing: Listing) -> str:
    price = f" ({listing.price})" if listing.price else ""
    return f"{_in_short(listing)}{price}. {wording.failure(listing.problem) if listing.problem else ''}"


def _lines(lines: list[str]) -> str:
    return format_html_join("", "<div>{}</div>", ((line,) for line in lines))
