"""The Pause releases switch, which is the only thing about the shop's row that staff can change."""

from django.contrib import admin, messages
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from core import locks
from core.submissions.seen import Facts, changed_since
from orders.models import Shop


@admin.register(Shop)
class ShopAdmin(admin.ModelAdmin[Shop]):
    def has_module_permission(self, request: HttpRequest) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.switch))
        return [
            path("pause/", view, {"paused": True}, name="pause_releases"),
            path("resume/", view, {"paused": False}, name="resume_releases"),
        ]

    @transaction.atomic
    def switch(self, request: HttpRequest, paused: bool) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        list(locks.locked(Shop.objects.all()))
        # Anybody may pull the brake. Only somebody who has seen the latest pause may let go of it.
        if not paused and changed_since(request.POST.get("seen", ""), switch_facts(latest_switches())):
            messages.error(request, "The switch was used after you opened the page. Nothing was changed.")
        elif Shop.objects.exclude(releases_paused=paused).update(releases_paused=paused):
            self.log_change(
                request, Shop.objects.get(), "Releases paused." if paused else "Releases resumed."
            )
            resumed = "Releases are resumed. Waiting orders go on within a minute."
            messages.success(request, "No name is released until you resume." if paused else resumed)
        else:
            messages.warning(request, "Nothing changed: the switch was already set that way.")
        return redirect("admin:index")


def latest_switches() -> list[LogEntry]:
    entries = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(Shop))
    return list(entries.select_related("user").order_by("-id")[:3])


def switch_facts(switches: list[LogEntry]) -> Facts:
    return {"switches": [entry.pk for entry in switches]}
