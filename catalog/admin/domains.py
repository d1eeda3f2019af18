from datetime import timedelta
from typing import Any, cast

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from catalog.admin import imports
from catalog.admin.actions import ACTIONS
from catalog.admin.forms import DomainForm
from catalog.admin.pages import actor_of
from catalog.models import Domain, DomainQuerySet, Hold, StatusReason
from catalog.paging import BoundedAdmin, ready_for_paging
from catalog.search import currencies, endings, matching
from catalog.status import on_record, set_status

HISTORY_SHOWN = 20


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
    list_display = ("shown_name", "shown_price", "shown_status", "shown_hold", "delivery", "expires_on")
    list_filter = ("status", PriceFilter, ExpiryFilter, "account", "transfer_protected", EndingFilter)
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

    @admin.display(description=_("status"))
    def shown_status(self, domain: Domain) -> str:
        status = Domain.Status(domain.status).label
        why = domain.status_reason and StatusReason(domain.status_reason).label
        return format_html("{}<br><small>{}</small>", status, why) if why else str(status)

    @admin.display(description=_("order"))
    def shown_hold(self, domain: Domain) -> str:
        hold = getattr(domain, "hold", None)
        return str(Hold(hold).label) if hold else "-"

    @admin.display(description=_("status and price"))
    def history(self, domain: Domain) -> str:
        changes = domain.changes.order_by("-id")[:HISTORY_SHOWN]
        return render_to_string("admin/catalog/history.html", {"changes": changes})

    @admin.display(description=_("delivery"))
    def delivery(self, domain: Domain) -> str:
        if domain.account and domain.transfer_protected:
            note = gettext(
                "Transfer protection is on, so you give the code by hand. Lift it at the registrar."
            )
            return format_html("{}<br><small>{}</small>", domain.account, note)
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
        return cast(DomainQuerySet, any_status).with_hold().prefetch_related("account")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Domain], search_term: str
    ) -> tuple[QuerySet[Domain], bool]:
        return ready_for_paging(queryset.filter(matching(search_term))), False

    def get_object(
        self, request: HttpRequest, object_id: str, from_field: str | None = None
    ) -> Domain | None:
        """Read again: a statement that waited for the name's lock does not see the order that held it."""
        locked = super().get_object(request, object_id, from_field)
        return locked and self.get_queryset(request).get(pk=locked.pk)

    def get_fieldsets(self, request: HttpRequest, obj: Domain | None = None) -> Any:
        status = ["status", "status_note"]
        if obj and self.has_change_permission(request, obj):
            if obj.status not in Domain.ON_OFFER and not Domain.objects.filter(pk=obj.pk).handed_over():
                status.append("still_mine")
            if obj.status != Domain.Status.SOLD and getattr(obj, "hold", None) == Hold.PAID:
                status.append("stop_sale")
        if obj:
            status = ["shown_hold", *(["status_reason"] if obj.status_reason else []), *status]
        hand_over = ["account", "registrar", "expires_on", "transfer_locked_until"]
        if obj and obj.account and obj.transfer_protected:
            hand_over.append("delivery")
        return [
            (None, {"fields": ["shown_name" if obj else "name", "price", "currency", "description"]}),
            (_("Availability"), {"fields": status}),
            (_("Hand-over"), {"fields": hand_over}),
            *([(_("History"), {"fields": ["history"]})] if obj else []),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Domain | None = None) -> list[str]:
        return ["shown_name", "shown_hold", "status_reason", "delivery", "history"] if obj else []

    def save_model(self, request: HttpRequest, obj: Domain, form: Any, change: bool) -> None:
        wanted, obj.status = obj.status, form.initial["status"] if change else Domain.Status.LISTED
        with on_record(actor_of(request)):
            obj.save()
            if wanted != obj.status:
                set_status(Domain.objects.filter(pk=obj.pk), wanted, actor_of(request))

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        actions = super().get_actions(request)
        actions.pop("delete_selected", None)  # it loads and lists every selected row
        return actions

    def has_delete_permission(self, request: HttpRequest, obj: Domain | None = None) -> bool:
        kept = obj and not Domain.objects.filter(pk=obj.pk).disposable().exists()
        return not kept and super().has_delete_permission(request, obj)
