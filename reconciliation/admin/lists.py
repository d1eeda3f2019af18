"""What the read-only lists share: their limits, filters that fold into a menu, and the markup of cells."""

from datetime import datetime
from typing import Any, TypeVar

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.timezone import localtime
from django.views.generic import RedirectView
from django_stubs_ext import StrOrPromise

from catalog.paging import BoundedAdmin

Row = TypeVar("Row", bound=Model)


class ReadOnlyAdmin(BoundedAdmin[Row]):
    """A list, and a page for each row. No form adds, edits or deletes one, whoever asks."""

    title: StrOrPromise
    when_empty: StrOrPromise

    actions = None
    change_list_template = "admin/queue/list.html"
    list_display_links = None
    list_max_show_all = BoundedAdmin.list_per_page
    sortable_by = ()

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Row | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Row | None = None) -> bool:
        return False

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Only the page's own filters: any other column could mean reading the whole table."""
        return any(lookup == getattr(menu, "parameter_name", None) for menu in self.list_filter)

    def get_urls(self) -> list[URLPattern]:
        name, guarded = f"{self.opts.app_label}_{self.opts.model_name}", self.admin_site.admin_view
        return [
            path("", guarded(self.changelist_view), name=f"{name}_changelist"),
            path("<int:pk>/", guarded(self._viewable_record), name=f"{name}_change"),
            path("<int:pk>/change/", guarded(RedirectView.as_view(pattern_name=f"admin:{name}_change"))),
        ]

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        return super().changelist_view(request, {"title": self.title})

    def _viewable_record(self, request: HttpRequest, pk: int) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        return self.record_view(request, pk)

    def record_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        raise NotImplementedError

    def page(self, request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
        shared = {"opts": self.opts, "list_title": self.title, "live": settings.LIVE}
        context = self.admin_site.each_context(request) | shared | context
        return TemplateResponse(request, f"admin/queue/{template}.html", context)


class MenuFilter(admin.SimpleListFilter):
    template = "admin/queue/filter.html"


def url_of(row: Model) -> str:
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_change", args=[row.pk])


def link(row: Model, text: object) -> SafeString:
    return format_html('<a href="{}">{}</a>', url_of(row), text)


def badge(text: object, tone: str = "") -> SafeString:
    return format_html('<span class="badge {}">{}</span>', tone, text)


def two_lines(first: object, second: object) -> SafeString:
    return format_html("{} <small>{}</small>", first, second)


def moment(at: datetime | None) -> str:
    return date_format(localtime(at), "DATETIME_FORMAT") if at else ""
