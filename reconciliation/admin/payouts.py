"""Each payout, with the lines that explain it."""

from django.contrib import admin
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.formats import date_format

from accounting.payouts.models import Payout
from accounting.payouts.statement import Statement, lines_of
from orders.models import ReviewCase
from orders.reasons import Reason
from reconciliation.admin.evidence import plain
from reconciliation.admin.lists import ReadOnlyAdmin, badge, link, two_lines

LINES_PER_PAGE = 100
TONES: dict[str, str] = {Payout.Outcome.EXPLAINED: "clean", Payout.Outcome.UNEXPLAINED: "flagged"}


@admin.register(Payout)
class PayoutAdmin(ReadOnlyAdmin[Payout]):
    title, when_empty = "Payouts", "The shop has seen no payout from Stripe yet."
    list_display = ("sum", "arrival", "status_badge", "outcome_badge")
    search_fields, search_help_text = ("payout_id__exact",), "A payout's id, such as po_…"
    ordering = ("-created_at", "-id")

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Payout | None = None) -> bool:
        return request.user.has_perm("reconciliation.view_report")

    def record_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        payout = get_object_or_404(Payout, pk=pk)
        statement = Statement.of(payout)
        page = Paginator(statement.rows, LINES_PER_PAGE).get_page(request.GET.get("page"))
        cases = ReviewCase.objects.open().filter(reason=Reason.PAYOUT_UNEXPLAINED, subject=payout.payout_id)
        context = {
            "title": f"Payout of {payout.amount}",
            "payout": payout,
            "badges": [self.status_badge(payout), self.outcome_badge(payout)],
            "statement": statement,
            "page": page,
            "lines": list(lines_of(page)),
            "case": cases.first(),
        }
        return self.page(request, "payout", context)

    @admin.display(description="Payout")
    def sum(self, payout: Payout) -> str:
        return two_lines(link(payout, payout.amount), payout.payout_id)

    @admin.display(description="Due at the bank")
    def arrival(self, payout: Payout) -> str:
        return two_lines(date_format(payout.arrives_on), "Manual" if payout.is_manual else "Automatic")

    @admin.display(description="Status")
    def status_badge(self, payout: Payout) -> str:
        return badge(plain(payout.status), "flagged" if payout.came_back else "")

    @admin.display(description="Check")
    def outcome_badge(self, payout: Payout) -> str:
        return badge(payout.get_outcome_display(), TONES.get(payout.outcome, ""))
