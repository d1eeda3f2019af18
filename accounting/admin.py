from datetime import timedelta
from itertools import islice
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _

from accounting.invoices import admin as invoices  # noqa: F401
from accounting.models import Report
from accounting.reports import charts, counts, earnings, spreadsheets, takings
from accounting.reports.selection import MAX_REFERENCES_LENGTH, REFERENCES_SHAPE, Selection
from catalog.admin.pages import download
from core.money import Money
from core.snapshot import one_moment

DEFAULT_DAYS = 30
MOST_NAMES = 25
DOWNLOADS = {
    "money": spreadsheets.money_csv,
    "counts": spreadsheets.counts_csv,
    "tax": spreadsheets.tax_csv,
    "profit": spreadsheets.profit_csv,
}


class SelectionForm(forms.Form):
    start = forms.DateField(label=_("From"), required=False, widget=forms.DateInput({"type": "date"}))
    end = forms.DateField(label=_("To"), required=False, widget=forms.DateInput({"type": "date"}))
    payments = forms.RegexField(
        REFERENCES_SHAPE,
        label=_("Only these payments or orders"),
        required=False,
        max_length=MAX_REFERENCES_LENGTH,
        widget=forms.TextInput({"placeholder": "pi_…, DS-…"}),
        error_messages={"invalid": _("Give PaymentIntent ids or order numbers, separated by commas.")},
    )


@admin.register(Report)
class ReportAdmin(admin.ModelAdmin[Report]):
    def get_urls(self) -> list[URLPattern]:
        return [path("", self.admin_site.admin_view(self.report), name="reconciliation_report_changelist")]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Report | None = None) -> bool:
        return False

    def report(self, request: HttpRequest) -> HttpResponseBase:
        if not self.has_view_permission(request):
            raise PermissionDenied
        today = timezone.localdate()
        form = SelectionForm(request.GET or {"start": today - timedelta(DEFAULT_DAYS - 1), "end": today})
        context = {**self.admin_site.each_context(request), "title": _("Reports"), "form": form}
        if form.is_valid():
            selection = Selection.of(**form.cleaned_data)
            if (name := request.GET.get("csv", "")) in DOWNLOADS:
                return download(DOWNLOADS[name](selection), f"{name}.csv")
            query = urlencode({field: value or "" for field, value in form.cleaned_data.items()})
            money = [_currency_section(ledger, selection) for ledger in takings.ledgers(selection)]
            context |= {"selection": selection, "query": query, "money": money, **_count_section(selection)}
            context |= _earnings_section(selection)
        return TemplateResponse(request, "admin/reports/report.html", context)


def _earnings_section(selection: Selection) -> dict[str, Any]:
    return {
        "tax_lines": list(earnings.tax_lines(selection)),
        "profits": list(islice(earnings.profits(selection), 1 + MOST_NAMES)),
        "most_names": MOST_NAMES,
        "zone": timezone.get_current_timezone_name(),
    }


def _count_section(selection: Selection) -> dict[str, Any]:
    with one_moment():
        number, marked = counts.abnormal(selection)
        return {
            "bars": charts.count_bars(counts.totals(selection)),
            "abnormal_count": number,
            "lines": list(counts.lines(selection)) if selection.references else marked,
            "unmatched": selection.unmatched(),
        }


def _currency_section(ledger: takings.Ledger, selection: Selection) -> dict[str, Any]:
    total = ledger.total
    rows = {
        _("Sales"): total.sales_minor,
        _("Other payments"): total.other_payments_minor,
        _("Refunds"): -total.refunds_minor,
        _("Disputes"): -total.disputes_minor,
        _("Fees"): -total.fees_minor,
    }
    return {
        "total": total,
        "rows": [(label, Money(minor, total.currency)) for label, minor in rows.items()],
        "net": Money(total.net_minor, total.currency),
        "pending": Money(total.pending_refunds_minor, total.currency),
        "chart": charts.timeline(ledger, selection),
    }
