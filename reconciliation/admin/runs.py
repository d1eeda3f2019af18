"""Stored reconciliation runs, and the button that starts one."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from reconciliation.admin.lists import MenuFilter, ReadOnlyAdmin, badge, link, moment, two_lines, url_of
from reconciliation.models import Run
from reconciliation.sweep.runs import sweep_now

FINDINGS_PER_PAGE = 100


class KindFilter(MenuFilter):
    title, parameter_name = "Kind", "kind"

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, Any]]:
        return Run.Kind.choices

    def queryset(self, request: HttpRequest, queryset: QuerySet[Run]) -> QuerySet[Run]:
        return queryset.filter(kind__in={self.value()} & {*Run.Kind.values}) if self.value() else queryset


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin[Run]):
    title, when_empty = "Checks against Stripe", "The shop has not been compared with Stripe yet."
    list_display = ("what", "status_badge", "started", "counts")
    list_filter = (KindFilter,)
    ordering = ("-id",)

    def get_urls(self) -> list[URLPattern]:
        start = self.admin_site.admin_view(require_POST(self.start))
        return [path("start/", start, name="reconcile_now"), *super().get_urls()]

    def start(self, request: HttpRequest) -> HttpResponse:
        if not request.user.has_perms(["reconciliation.view_run", "orders.work_cases"]):
            raise PermissionDenied
        run = sweep_now(request.user.get_username())
        self.log_change(request, run, "Check all payments.")
        messages.success(request, "All payments are being checked against Stripe.")
        return redirect(url_of(run))

    def record_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        run = get_object_or_404(Run, pk=pk)
        findings = Paginator(run.findings.all(), FINDINGS_PER_PAGE).get_page(request.GET.get("page"))
        return self.page(request, "run", {"title": str(run), "run": run, "findings": findings})

    @admin.display(description="Check")
    def what(self, run: Run) -> str:
        return link(run, run)

    @admin.display(description="Outcome")
    def status_badge(self, run: Run) -> str:
        return badge(run.outcome.label, run.outcome)

    @admin.display(description="Started")
    def started(self, run: Run) -> str:
        return two_lines(moment(run.started_at), run.started_by)

    @admin.display(description="Result")
    def counts(self, run: Run) -> str:
        return f"{run.read} read, {run.repaired} repaired, {run.flagged} flagged"
