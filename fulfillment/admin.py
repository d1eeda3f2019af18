"""Registrar accounts in the admin."""

from typing import Any
from uuid import uuid4

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.decorators import method_decorator
from django.utils.html import format_html
from django.utils.translation import ngettext
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from catalog.admin.cells import REGISTRAR_LABELS
from catalog.models import Domain, RegistrarAccount
from core.bulkhead import NotCalled
from core.submissions.editing import CheckedAdmin
from fulfillment.account_form import form_for
from fulfillment.custody import found_names
from fulfillment.custody.accounts import check_connection, close_key_case
from fulfillment.dns import admin as dns_admin  # noqa: F401  It adds its part to Domains.
from fulfillment.jobs import SyncCustody
from fulfillment.registrars import ADAPTERS
from fulfillment.registrars.base import NotSent, RateLimited, Registrar, RegistrarError, Unknown
from orders.reasons import Resolution

NAMES_SHOWN = 200
ACCOUNT_LIST = "admin:catalog_registraraccount_changelist"

REGISTRAR_LABELS.update({key: adapter.label for key, adapter in ADAPTERS.items()})


@admin.register(RegistrarAccount)
class RegistrarAccountAdmin(CheckedAdmin[RegistrarAccount]):
    list_display = ("name", "company", "mode", "synced_at", "sync_error", "other_names", "protected_names")
    actions = None

    def get_list_display(self, request: HttpRequest) -> Any:
        return [*self.list_display, *(["buttons"] if self.has_change_permission(request) else [])]

    @admin.display(description="registrar", ordering="registrar")
    def company(self, account: RegistrarAccount) -> str:
        return ADAPTERS[account.registrar].label

    @admin.display(description="mode")
    def mode(self, account: RegistrarAccount) -> str:
        return "Live" if account.live else "Test"

    @admin.display(description="not in the catalogue")
    def other_names(self, account: RegistrarAccount) -> str:
        count = found_names.lacking(account).count()
        label = ngettext("%d name", "%d names", count) % count
        address = reverse("admin:registrar_account_names", args=[account.pk])
        return format_html('<a href="{}">{}</a>', address, label) if count else "-"

    @admin.display(description="transfer protection")
    def protected_names(self, account: RegistrarAccount) -> str:
        count = Domain.objects.protected().filter(account=account).count()
        context = {"account": account, "count": count}
        return render_to_string("admin/fulfillment/protected_names.html", context) if count else "-"

    @admin.display(description="actions")
    def buttons(self, account: RegistrarAccount) -> str:
        return render_to_string("admin/fulfillment/account_buttons.html", {"account": account})

    def get_readonly_fields(self, request: HttpRequest, obj: RegistrarAccount | None = None) -> list[str]:
        return ["name", "company", "mode", "synced_at", "sync_error"] if obj else []

    def get_fieldsets(self, request: HttpRequest, obj: RegistrarAccount | None = None) -> Any:
        about = (None, {"fields": self.get_readonly_fields(request, obj) or ["name"]})
        if obj and not self.has_change_permission(request, obj):
            return [about]
        adapter = _adapter(request, obj)
        if obj:
            note = "They are stored and cannot be shown. Leave them empty to keep them, or enter all again."
        elif settings.LIVE:
            note = "They are stored encrypted and never shown again."
        else:
            note = "The shop is in test mode, so enter test credentials. They are never shown again."
        title = f"Credentials for {adapter.label}"
        return [about, (title, {"fields": [*adapter.credential_fields, "carried"], "description": note})]

    def get_form(
        self, request: HttpRequest, obj: RegistrarAccount | None = None, change: bool = False, **kwargs: Any
    ) -> Any:
        return super().get_form(request, obj, change, **kwargs | {"form": form_for(_adapter(request, obj))})

    @method_decorator(sensitive_post_parameters())
    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any
    ) -> Any:
        if object_id or request.GET.get("registrar") in ADAPTERS:
            return super().changeform_view(request, object_id, *args, **kwargs)
        if not self.has_add_permission(request):
            raise PermissionDenied
        choices = [
            (key, adapter.label, (adapter.locks, adapter.gives_code, adapter.pushes))
            for key, adapter in sorted(ADAPTERS.items())
        ]
        context = {"title": "Add registrar account", "opts": self.opts, "choices": choices}
        template = "admin/fulfillment/choose_registrar.html"
        return TemplateResponse(request, template, self.admin_site.each_context(request) | context)

    def has_delete_permission(self, request: HttpRequest, obj: RegistrarAccount | None = None) -> bool:
        # Django's refusal page would list every name in the account.
        return super().has_delete_permission(request, obj) and not (obj and obj.domains.exists())

    def delete_model(self, request: HttpRequest, obj: RegistrarAccount) -> None:
        close_key_case(obj, Resolution.ACCOUNT_DELETED)
        super().delete_model(request, obj)

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("<int:pk>/test/", guarded(require_POST(self.test_view)), name="registrar_account_test"),
            path("<int:pk>/sync/", guarded(require_POST(self.sync_view)), name="registrar_account_sync"),
            path("<int:pk>/names/", guarded(self.names_view), name="registrar_account_names"),
            *super().get_urls(),
        ]

    def test_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        account = self._changeable(request, pk)
        try:
            check_connection(account)
        except (NotCalled, NotSent, RateLimited, Unknown) as error:
            text = f"Account {account} could not be tested. {error} Try again in a few minutes."
            messages.warning(request, text)
        except RegistrarError as error:
            messages.error(request, f"Account {account} does not work. {error}")
        else:
            messages.success(request, f"Account {account} works: its list of names can be read.")
        return redirect(ACCOUNT_LIST)

    def sync_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        self._changeable(request, pk)
        SyncCustody().enqueue(f"staff:{uuid4()}")
        messages.success(request, "A sync of all accounts is queued. Reload this page to see its result.")
        return redirect(ACCOUNT_LIST)

    def names_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        account, may_add = (
            get_object_or_404(RegistrarAccount, pk=pk),
            request.user.has_perm("catalog.add_domain"),
        )
        if request.method == "POST":
            if not may_add:
                raise PermissionDenied
            return self._add_names(request, account)
        names = found_names.lacking(account)
        context = {
            "title": f"Names in {account} that the catalogue lacks",
            "opts": self.opts,
            "account": account,
            "names": names[:NAMES_SHOWN],
            "count": names.count(),
            "may_add": may_add,
        }
        template = "admin/fulfillment/found_names.html"
        return TemplateResponse(request, template, self.admin_site.each_context(request) | context)

    def _add_names(self, request: HttpRequest, account: RegistrarAccount) -> HttpResponse:
        try:
            count = found_names.add_unlisted(account, int(request.POST.get("count", "")))
        except (found_names.ListHasChanged, ValueError):
            messages.warning(request, "Nothing was added, because the list has changed. Look at it again.")
            return redirect(request.path)
        if count:
            text = ngettext("%d name was added, unlisted.", "%d names were added, unlisted.", count) % count
            self.log_change(request, account, text)
            messages.success(request, text)
        else:
            messages.info(request, "The catalogue already has these names.")
        unlisted = f"?account__id__exact={account.pk}&status__exact={Domain.Status.UNLISTED}"
        return redirect(reverse("admin:catalog_domain_changelist") + unlisted)

    def _changeable(self, request: HttpRequest, pk: int) -> RegistrarAccount:
        if not self.has_change_permission(request):
            raise PermissionDenied
        return get_object_or_404(RegistrarAccount, pk=pk)


def _adapter(request: HttpRequest, account: RegistrarAccount | None) -> type[Registrar]:
    return ADAPTERS[account.registrar if account else request.GET["registrar"]]
