"""The owners' Settings page and its history."""

from collections.abc import Iterable, Iterator
from typing import Any, cast

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path

from seller import history
from seller.changing import change_settings, locked_settings
from seller.forms import SettingsForm
from seller.models import BY_LANGUAGE, SECTIONS, SettingChange, ShopSettings
from seller.settings import shop_settings
from seller.validators import language_names

PAGE = "seller_shopsettings_changelist"
LATEST_CHANGES, CHANGES_ON_A_PAGE = 6, 50


@admin.register(ShopSettings)
class SettingsAdmin(admin.ModelAdmin[ShopSettings]):
    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("", guarded(self.edit), name=PAGE),
            path("history/", guarded(self.show_history), name="settings_history"),
        ]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        return {"change": self.has_module_permission(request)}

    def edit(self, request: HttpRequest) -> HttpResponse:
        self._require_owner(request)
        if request.method == "POST":
            with transaction.atomic():
                form = SettingsForm(locked_settings(), request.POST, request.FILES)
                if form.is_valid():
                    change_settings(form.alterations(), cast(User, request.user))
                    messages.success(request, "The settings are saved, and the shop uses them now.")
                    return redirect(f"admin:{PAGE}")
        else:
            form = SettingsForm(shop_settings())
        return self._page(
            request,
            "settings",
            title="Settings",
            form=form,
            sections={title: [*_rows(form, names)] for title, names in SECTIONS.items()},
            lines=_lines(_changes()[:LATEST_CHANGES]),
            site=settings.SITE_URL,
        )

    def show_history(self, request: HttpRequest) -> HttpResponse:
        self._require_owner(request)
        page = Paginator(_changes(), CHANGES_ON_A_PAGE).get_page(request.GET.get("page"))
        return self._page(request, "history", title="History of the settings", page=page, lines=_lines(page))

    def _require_owner(self, request: HttpRequest) -> None:
        if not self.has_module_permission(request):
            raise PermissionDenied

    def _page(self, request: HttpRequest, name: str, **context: Any) -> HttpResponse:
        return TemplateResponse(
            request, f"admin/seller/{name}.html", self.admin_site.each_context(request) | context
        )


def _changes() -> Any:
    return SettingChange.objects.select_related("by").order_by("-id")


def _lines(changes: Iterable[SettingChange]) -> list[history.Line]:
    return [line for change in changes for line in history.lines_of(change)]


def _rows(form: SettingsForm, names: list[str]) -> Iterator[dict[str, Any]]:
    for name in names:
        if name in BY_LANGUAGE:
            yield {
                "label": history.label_of(name),
                "help": cast(Any, ShopSettings._meta.get_field(name)).help_text,
                "texts": [
                    (form[f"{name}.{code}"], _source(form.stored, name, code)) for code in language_names()
                ],
            }
        else:
            yield {"field": form[name]}


def _source(shop: ShopSettings, name: str, wanted: str) -> str:
    """Which text a buyer in this language gets now."""
    own = getattr(shop, name)
    if wanted not in shop.languages:
        return "Not offered"
    if not own:
        return "Built-in text"
    given = shop.nearest_language(wanted, own)
    return "Your text" if given == wanted else f"Your {language_names()[given]} text"
