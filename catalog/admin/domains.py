from functools import partial
from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import ORDER_VAR, PAGE_VAR, ChangeList
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import URLPattern, path

from catalog.admin import cells, filters, imports, list_prices, visits
from catalog.admin.actions import ACTIONS
from catalog.admin.additions import ADDITIONS, state
from catalog.admin.forms import DomainForm
from catalog.admin.pages import actor_of
from catalog.editing import add_domain, change_domain
from catalog.models import Domain, Hold
from catalog.paging import (
    FEW_ROWS,
    BoundedAdmin,
    BoundedList,
    BoundedPaginator,
    has_few_rows,
    ready_for_paging,
)
from catalog.search import matching

HISTORY_SHOWN = 20


class DomainList(BoundedList):
    def get_ordering(self, request: HttpRequest, queryset: QuerySet[Domain]) -> list[Any]:
        return list(visits.currencies_apart(super().get_ordering(request, queryset)))

    def get_results(self, request: HttpRequest) -> None:
        self.queryset = visits.along_an_index(self.queryset)
        super().get_results(request)
        self.result_list = list(self.result_list)
        cells.attach_orders(self.result_list, request)
        for addition in ADDITIONS:
            addition.attach(self.result_list)


@admin.register(Domain)
class DomainAdmin(BoundedAdmin[Domain]):
    form = DomainForm
    list_filter = (
        filters.StateFilter,
        filters.PriceFilter,
        filters.ExpiryFilter,
        "featured",
        filters.CategoryFilter,
        "account",
        "transfer_protected",
        filters.EndingFilter,
    )
    list_per_page = 20
    list_select_related = ()
    search_fields = ("name",)
    search_is_indexed = True
    introduction = "Search by part of a name or of a registrar, or by a word of a description."
    ordering = ("name",)
    sortable_by = ("shown_name", cells.expiry, *visits.COLUMNS)  # type: ignore[assignment]
    change_list_template = "admin/catalog/domain_list.html"

    class Media:
        css = {"all": ["catalog/admin.css"]}

    @admin.display(description="name", ordering="name")
    def shown_name(self, domain: Domain) -> str:
        return domain.name if domain.name == domain.display_name else f"{domain.display_name} ({domain.name})"

    @admin.display(description="now")
    def state(self, domain: Domain) -> str:
        return cells.state(domain)

    def order(self, domain: Domain) -> str:
        return cells.order(domain)

    def transfer(self, domain: Domain) -> str:
        return cells.registrar(domain)

    def amounts(self, domain: Domain) -> str:
        return render_to_string("admin/catalog/amounts.html", {"domain": domain})

    @admin.display(description="visits")
    def visit_chart(self, domain: Domain) -> str:
        return visits.chart(domain)

    @admin.display(description="status and price")
    def history(self, domain: Domain) -> str:
        changes = domain.changes.order_by("-id")[:HISTORY_SHOWN]
        return render_to_string("admin/catalog/history.html", {"changes": changes})

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        price = cells.price_field if self.has_change_permission(request) else cells.price
        renewal = [cells.expiry, *visits.COLUMNS]
        return ["shown_name", price, state, cells.order, cells.registrar, *renewal, cells.shelf]

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        return [*self.list_filter, *(addition.filter for addition in ADDITIONS)]

    @property
    def actions(self) -> list[Any]:  # type: ignore[override]
        return [*ACTIONS, *(action for addition in ADDITIONS for action in addition.actions)]

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest) -> bool:
        """Django lets an address filter by any column, which would give away what the page hides."""
        is_secret = lookup.startswith(("floor", "cost", "commission"))
        return not is_secret and super().lookup_allowed(lookup, value, request)

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return DomainList

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("prices/", guarded(list_prices.save), name="catalog_domain_prices"),
            path("import/", guarded(imports.upload), name="catalog_domain_import"),
            path("import/<int:pk>/", guarded(imports.preview), name="catalog_domain_preview"),
            *(url for addition in ADDITIONS for url in addition.urls),
            *super().get_urls(),
        ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Domain]:
        # True of every row, but it lets the filters use the indexes that begin with the status.
        any_status = super().get_queryset(request).filter(status__in=Domain.Status.values)
        return any_status.prefetch_related("account", "interest")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Domain], search_term: str
    ) -> tuple[QuerySet[Domain], bool]:
        found = queryset.filter(matching(search_term) | filters.held_at(search_term))
        # A word's matches bunch together in the alphabet, and a filter's seldom do.
        return ready_for_paging(found) if search_term else ready_for_paging(found, few=FEW_ROWS // 2), False

    def get_paginator(self, request: HttpRequest, *arguments: Any, **options: Any) -> BoundedPaginator:
        """A filter with more matches than are ever counted need not be counted up to that limit."""
        paginator = super().get_paginator(request, *arguments, **options)
        if request.GET.keys() - {PAGE_VAR, ORDER_VAR} and not has_few_rows(paginator.object_list):
            paginator.count_just_past(request.GET.get(PAGE_VAR))
        return paginator

    def get_object(
        self, request: HttpRequest, object_id: str, from_field: str | None = None
    ) -> Domain | None:
        """Read again: a statement that waited for the name's lock does not see the order that held it."""
        locked = super().get_object(request, object_id, from_field)
        if found := locked and self.get_queryset(request).get(pk=locked.pk):
            cells.attach_orders([found], request)
        return found

    def get_fieldsets(self, request: HttpRequest, obj: Domain | None = None) -> Any:
        may_edit = obj is None or self.has_change_permission(request, obj)
        status = ["status", "status_note"]
        if obj and may_edit:
            if obj.status not in Domain.ON_OFFER and not Domain.objects.filter(pk=obj.pk).handed_over():
                status.append("still_mine")
            if obj.status != Domain.Status.SOLD and getattr(obj, "hold", None) == Hold.PAID:
                status.append("stop_sale")
        hand_over = ["account", "registrar", "expires_on", "transfer_locked_until"]
        if obj and obj.account and obj.transfer_protected:
            hand_over.append("transfer")
        asking = ["price", "currency", "min_offer", "floor"] if may_edit else ["amounts"]
        cost = ["cost", "cost_currency"] if may_edit else []
        sections: list[tuple[str | None, dict[str, Any]]] = [
            (None, {"fields": ["shown_name" if obj else "name", *asking]}),
            ("In the shop", {"fields": ["description", "categories", "featured", "max_lease_months"]}),
            ("Availability", {"fields": ["state", "order", *status] if obj else status}),
        ]
        if obj and may_edit and not obj.is_sold_here:
            sale = ["sale_price", "sale_currency", "commission", "venue", "sold_on"]
            folded = [] if obj.status == Domain.Status.SOLD else ["collapse"]
            sections.append(("Sold elsewhere", {"fields": sale, "classes": folded}))
        return [
            *sections,
            *([("Sale page", {"fields": ["visit_chart"]})] if obj else []),
            *((addition.title, {"fields": [addition.section]}) for addition in ADDITIONS if obj),
            ("Registrar", {"fields": hand_over}),
            ("Your purchase", {"fields": [*cost, "bought_on"]}),
            *([("History", {"fields": ["history"]})] if obj else []),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Domain | None = None) -> list[Any]:
        own = ["shown_name", "state", "order", "transfer", "amounts", "visit_chart", "history"]
        return [*own, *(addition.section for addition in ADDITIONS)] if obj else []

    def save_model(self, request: HttpRequest, obj: Domain, form: Any, change: bool) -> None:
        save = partial(change_domain, obj) if change else partial(add_domain, form.cleaned_data["name"])
        obj.pk = save(actor_of(request), **form.values).pk
        obj.refresh_from_db()

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        actions = super().get_actions(request)
        actions.pop("delete_selected", None)  # it loads and lists every selected row
        return actions

    def has_delete_permission(self, request: HttpRequest, obj: Domain | None = None) -> bool:
        kept = obj and not Domain.objects.filter(pk=obj.pk).disposable().exists()
        return not kept and super().has_delete_permission(request, obj)
