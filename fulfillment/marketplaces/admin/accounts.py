"""Marketplaces in the admin. Credentials go in as a registrar's do, and never come out again."""

from typing import Any, cast

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import URLPattern, path, reverse
from django.utils.decorators import method_decorator
from django.utils.html import format_html
from django.views.decorators.debug import sensitive_post_parameters

from catalog.models import Domain
from core.submissions.editing import CheckedAdmin
from fulfillment.account_form import form_for
from fulfillment.marketplaces.adapters import ADAPTERS
from fulfillment.marketplaces.adapters.base import Market, Seen
from fulfillment.marketplaces.admin import pages, wording
from fulfillment.marketplaces.aligning import ABOUT_A_LISTING
from fulfillment.marketplaces.models import Listing, Marketplace
from fulfillment.marketplaces.sync import sync_now
from orders.cases import close_all
from orders.models import ReviewCase
from orders.reasons import Reason, Resolution

BY_FILE = "file"


def _form_for(adapter: type[Market]) -> type[forms.ModelForm[Any]]:
    name = forms.TextInput({"autocomplete": "off", "class": "vTextField"})
    fields: dict[str, object] = {"Meta": type("Meta", (), {"widgets": {"name": name}})}
    if "password" in adapter.credential_fields:  # It goes in a body, so it may hold any character.
        widget = forms.PasswordInput({"autocomplete": "new-password", "class": "vTextField"})
        fields["password"] = forms.CharField(required=False, strip=False, max_length=200, widget=widget)
    return type("MarketplaceForm", (form_for(cast(Any, adapter)),), fields)


@admin.register(Marketplace)
class MarketplaceAdmin(CheckedAdmin[Marketplace]):
    list_display = ("name", "on_sale", "connection", "listed_at")
    actions = None
    introduction = (
        "Where else your names are for sale. A name that is sold in one place comes off the others."
    )
    change_list_template = "admin/marketplaces/list.html"

    def get_list_display(self, request: HttpRequest) -> Any:
        return [*self.list_display, *(["buttons"] if self.has_change_permission(request) else [])]

    @admin.display(description="on sale there")
    def on_sale(self, marketplace: Marketplace) -> str:
        count = Listing.objects.filter(marketplace=marketplace, seen=Seen.ON_SALE).count()
        address = reverse("admin:catalog_domain_changelist", query={"elsewhere": marketplace.pk})
        return format_html('<a href="{}">{} name{}</a>', address, f"{count:,}", "" if count == 1 else "s")

    def connection(self, marketplace: Marketplace) -> str:
        if not marketplace.adapter:
            return "By file. Staff take names off."
        if errors := {wording.failure(each["error"]) for each in marketplace.problems.values()}:
            return f"Failing. {' '.join(sorted(errors))}"
        if marketplace.sync_began_at or not marketplace.listed_at:
            return "Its list is being read."
        return "Connected. Prices are kept in step." if marketplace.prices_in_step else "Connected."

    @admin.display(description="actions")
    def buttons(self, marketplace: Marketplace) -> str:
        return render_to_string("admin/marketplaces/buttons.html", {"marketplace": marketplace})

    def get_readonly_fields(self, request: HttpRequest, obj: Marketplace | None = None) -> list[str]:
        return ["name", "on_sale", "connection", "listed_at"] if obj else []

    def get_fieldsets(self, request: HttpRequest, obj: Marketplace | None = None) -> Any:
        about, adapter = (
            (None, {"fields": self.get_readonly_fields(request, obj) or ["name"]}),
            _adapter(request, obj),
        )
        if not adapter or (obj and not self.has_change_permission(request, obj)):
            return [about]
        note = "They are stored encrypted and never shown again."
        if obj:
            note = "They are stored and cannot be shown. Leave them empty to keep them, or enter all again."
        fields = [*adapter.credential_fields, "carried"]
        return [about, (f"Credentials for {adapter.label}", {"fields": fields, "description": note})]

    def get_form(
        self, request: HttpRequest, obj: Marketplace | None = None, change: bool = False, **kw: Any
    ) -> Any:
        adapter = _adapter(request, obj)
        return super().get_form(
            request, obj, change, **kw | ({"form": _form_for(adapter)} if adapter else {})
        )

    def get_changeform_initial_data(self, request: HttpRequest) -> Any:
        adapter = _adapter(request, None)
        return {"name": adapter.label if adapter else ""}

    @method_decorator(sensitive_post_parameters())
    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kw: Any
    ) -> Any:
        if object_id or request.GET.get("kind") in (*ADAPTERS, BY_FILE):
            return super().changeform_view(request, object_id, *args, **kw)
        if not self.has_add_permission(request):
            raise PermissionDenied
        choices = [(key, each.label, each.reports_sales) for key, each in ADAPTERS.items()]
        return pages.page(request, "choose", "Add marketplace", adapters=choices, by_file=BY_FILE)

    def save_model(self, request: HttpRequest, obj: Marketplace, form: Any, change: bool) -> None:
        adapter = _adapter(request, obj if change else None)
        obj.adapter_key = adapter.key if adapter else ""
        super().save_model(request, obj, form, change)
        if adapter:
            sync_now(obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django's own page would list every listing."""
        owed = Listing.objects.filter(Q(taken_off=True) | Q(gap_since__isnull=False), marketplace__in=objs)
        in_use = owed.exclude(domain__status=Domain.Status.SOLD, gap_since=None).select_related("domain")[:20]
        waiting = [
            f"{each.domain} is being sold here, or its listing is still to be changed" for each in in_use
        ]
        return (
            ["What the shop knows of its listings. Nothing changes at the marketplace."],
            {},
            set(),
            waiting,
        )

    def delete_model(self, request: HttpRequest, obj: Marketplace) -> None:
        reasons = (*ABOUT_A_LISTING, Reason.MARKETPLACE_FAILS)
        cases = ReviewCase.objects.filter(reason__in=reasons, evidence__marketplace=obj.name)
        close_all(cases, Resolution.ACCOUNT_DELETED)
        super().delete_model(request, obj)

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("<int:pk>/read/", guarded(pages.read_now), name="marketplace_read"),
            path("<int:pk>/prices/", guarded(pages.prices), name="marketplace_prices"),
            path("<int:pk>/left-out/", guarded(pages.left_out), name="marketplace_left_out"),
            path("files/", guarded(pages.downloads), name="marketplace_files"),
            *super().get_urls(),
        ]


def _adapter(request: HttpRequest, marketplace: Marketplace | None) -> type[Market] | None:
    return marketplace.adapter if marketplace else ADAPTERS.get(request.GET.get("kind", ""))
