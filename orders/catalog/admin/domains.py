from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from orders.catalog.admin import imports
from orders.catalog.admin.actions import ACTIONS
from orders.catalog.admin.forms import DomainForm
from orders.catalog.models import Domain
from orders.catalog.paging import BoundedAdmin, ready_for_paging
from orders.catalog.search import currencies, endings, matching


class EndingFilter(admin.SimpleListFilter):
    title = _("ending")
    parameter_name = "ending"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(ending, f".{ending}") for ending in endings()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Domain]) -> QuerySet[Domain]:
        return queryset.filter(ending=self.value()) if self.value() else queryset


class PriceFilter(admin.SimpleListFilter):
    title = _("price")
    parameter_name = "priced"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("no", gettext("On request")), *((code, code) for code in currencies())]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Domain]) -> QuerySet[Domain]:
        value = self.value()
        return queryset.filter(currency="" if value == "no" else value) if value else queryset


class ExpiryFilter(admin.SimpleListFilter):
    title = _("expiry")
    parameter_name = "expires"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("soon", gettext("Within 60 days")), ("past", gettext("Expired"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Domain]) -> QuerySet[Domain]:
        today = timezone.localdate()
        if self.value() == "soon":
            return queryset.filter(expires_on__range=(today, today + timedelta(days=60)))
        return queryset.filter(expires_on__lt=today) if self.value() == "past" else queryset


@admin.register(Domain)
class DomainAdmin(BoundedAdmin[Domain]):
    form = DomainForm
    actions = ACTIONS
    list_display = ("shown_name", "shown_price", "status", "delivery", "expires_on")
    list_filter = ("status", PriceFilter, ExpiryFilter, "account", EndingFilter)
    list_per_page = 50
    list_select_related = ()
    search_fields = ("name",)
    ordering = ("name",)
    sortable_by = ("shown_name",)
    change_list_template = "admin/catalog/domain_list.html"

    @admin.display(description=_("name"), ordering="name")
    def shown_name(self, domain: Domain) -> str:
        return domain.name if domain.name == domain.display_name else f"{domain.display_name} ({domain.name})"

    @admin.display(description=_("price"))
    def shown_price(self, domain: Domain) -> str:
        return str(domain.price or gettext("On request"))

    @admin.display(description=_("delivery"))
    def delivery(self, domain: Domain) -> str:
        return str(domain.account or gettext("Manual"))

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("import/", guarded(imports.upload), name="catalog_domain_import"),
            path("import/<int:pk>/", guarded(imports.preview), name="catalog_domain_preview"),
            *super().get_urls(),
        ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Domain]:
        # True of every row, but it lets the filters use the indexes that begin with the status.
        any_status = super().get_queryset(request).filter(status__in=Domain.Status.values)
        return any_status.prefetch_related("account")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Domain], search_term: str
    ) -> tuple[QuerySet[Domain], bool]:
        return ready_for_paging(queryset.filter(matching(search_term))), False

    def get_fieldsets(self, request: HttpRequest, obj: Domain | None = None) -> Any:
        status = ["status", "status_note"]
        if obj and obj.status not in Domain.ON_OFFER:
            has_gone = Domain.objects.filter(pk=obj.pk).handed_over().exists()
            status += ["still_mine"] if self.has_change_permission(request, obj) and not has_gone else []
        return [
            (None, {"fields": ["shown_name" if obj else "name", "price", "currency", "description"]}),
            (_("Availability"), {"fields": status}),
            (_("Hand-over"), {"fields": ["account", "registrar", "expires_on", "transfer_locked_until"]}),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Domain | None = None) -> list[str]:
        return ["shown_name"] if obj else []

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        actions = super().get_actions(request)
        actions.pop("delete_selected", None)  # it loads and lists every selected row
        return actions

    def has_delete_permission(self, request: HttpRequest, obj: Domain | None = None) -> bool:
        kept = obj and not Domain.objects.filter(pk=obj.pk).disposable().exists()
        return not kept and super().has_delete_permission(request, obj)
