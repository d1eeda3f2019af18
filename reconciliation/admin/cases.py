"""The Needs review queue."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import SEARCH_VAR, ChangeList
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import ngettext

from orders.models import ReviewCase
from orders.reasons import Reason, Urgency
from reconciliation.admin.lists import MenuFilter, badge, link, two_lines
from reconciliation.admin.pages import RecordAdmin
from reconciliation.admin.runbooks import AT_THE_REGISTRAR
from reconciliation.admin.search import Matches

Cases = QuerySet[ReviewCase]
BY_URGENCY = ("urgency", "due_at", "id")


def _shown(request: HttpRequest) -> str:
    """The queue shows open cases, and a search looks through all."""
    return request.GET.get("show") or ("all" if request.GET.get(SEARCH_VAR, "").strip() else "open")


def deadline_of(case: ReviewCase) -> str:
    now = timezone.now()
    if not case.is_open:
        return case.get_resolution_display()
    if case.due_at < now:
        return badge(f"{_roughly(now - case.due_at)} overdue", "bad")
    return f"due in {_roughly(case.due_at - now)}"


def _roughly(span: timedelta) -> str:
    """To the nearest unit. Django rounds down, and would call 47 hours a day and 13 days a week."""
    minutes, hours, days = (round(span / timedelta(**{unit: 1})) for unit in ("minutes", "hours", "days"))
    if hours >= 48:
        return f"{days} days"
    if minutes >= 120:
        return f"{hours} hours"
    return ngettext("%d minute", "%d minutes", minutes) % minutes


def _next_after(case: ReviewCase) -> ReviewCase | None:
    """Down the queue, and from its end back to the top."""
    others = ReviewCase.objects.open().exclude(pk=case.pk).order_by(*BY_URGENCY)
    later = Q(due_at__gt=case.due_at) | Q(due_at=case.due_at, pk__gt=case.pk)
    below = others.filter(Q(urgency__gt=case.urgency) | (Q(urgency=case.urgency) & later))
    return below.first() or others.first()


class ShowFilter(MenuFilter):
    title, parameter_name = "Show", "show"

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, Any]]:
        self.shown = _shown(request)
        return [("open", "Open"), ("overdue", "Overdue"), ("closed", "Closed"), ("all", "All")]

    def value(self) -> str:
        return self.shown

    def choices(self, changelist: ChangeList) -> Iterator[Any]:
        _unfiltered, *choices = super().choices(changelist)
        return iter(choices)

    def queryset(self, request: HttpRequest, queryset: Cases) -> Cases:
        if self.shown == "all":
            return queryset
        cases = queryset.filter(resolved_at__isnull=self.shown != "closed")
        return cases.filter(due_at__lt=timezone.now()) if self.shown == "overdue" else cases


class UrgencyFilter(MenuFilter):
    title, parameter_name = "Urgency", "urgency"

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, Any]]:
        return [(urgency.name.lower(), urgency.label) for urgency in Urgency]

    def queryset(self, request: HttpRequest, queryset: Cases) -> Cases:
        chosen = [urgency for urgency in Urgency if urgency.name.lower() == self.value()]
        return queryset.filter(urgency__in=chosen) if self.value() else queryset


class ReasonFilter(MenuFilter):
    title, parameter_name = "Reason", "reason"

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, Any]]:
        return sorted(Reason.choices, key=lambda choice: str(choice[1]))

    def queryset(self, request: HttpRequest, queryset: Cases) -> Cases:
        return queryset.filter(reason__in={self.value()} & {*Reason.values}) if self.value() else queryset


class AssigneeFilter(MenuFilter):
    title, parameter_name = "Assignee", "assigned"

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, Any]]:
        return [("me", "Me"), ("nobody", "Nobody")]

    def queryset(self, request: HttpRequest, queryset: Cases) -> Cases:
        if not self.value():
            return queryset
        return queryset.filter(assignee=request.user.pk if self.value() == "me" else None)


@admin.register(ReviewCase)
class ReviewCaseAdmin(RecordAdmin[ReviewCase]):
    title, when_empty = "Needs review", "Nothing needs review."
    list_display = ("what", "how_urgent", "concerns", "money", "age", "deadline", "who")
    list_filter = (ShowFilter, UrgencyFilter, ReasonFilter, AssigneeFilter)
    search_fields = ("subject",)

    def get_queryset(self, request: HttpRequest) -> Cases:
        # Fetched for one page only: a join would run for every open case before the sort.
        return super().get_queryset(request).prefetch_related("order__domain", "assignee", "resolved_by")

    def get_ordering(self, request: HttpRequest) -> tuple[str, ...]:
        return ("-id",) if _shown(request) in ("closed", "all") else BY_URGENCY

    def matching(self, matches: Matches) -> Q:
        return matches.cases

    def about(self, record: ReviewCase) -> dict[str, Any]:
        return {
            "title": record.get_reason_display(),
            "at_the_registrar": record.reason in AT_THE_REGISTRAR,
            "notes": record.notes.select_related("author"),
            "next_case": _next_after(record),
        }

    @admin.display(description="Reason")
    def what(self, case: ReviewCase) -> str:
        reason = link(case, case.get_reason_display())
        return two_lines(reason, "Stops the order") if case.blocking and case.is_open else reason

    @admin.display(description="Urgency")
    def how_urgent(self, case: ReviewCase) -> str:
        if not case.is_open:
            return badge("Closed", "closed")
        return badge(Urgency(case.urgency).label, f"urgency-{case.urgency}")

    @admin.display(description="About")
    def concerns(self, case: ReviewCase) -> str:
        if case.order:
            return two_lines(case.order.domain.display_name, case.order.number)
        return two_lines(case.evidence.get("name") or "No order", case.subject)

    @admin.display(description="Amount")
    def money(self, case: ReviewCase) -> str:
        return str(case.amount or "")

    @admin.display(description="Age")
    def age(self, case: ReviewCase) -> str:
        return f"{_roughly(timezone.now() - case.opened_at)} old"

    @admin.display(description="Deadline")
    def deadline(self, case: ReviewCase) -> str:
        return deadline_of(case)

    @admin.display(description="Assignee")
    def who(self, case: ReviewCase) -> str:
        return str(case.assignee or "unassigned")
