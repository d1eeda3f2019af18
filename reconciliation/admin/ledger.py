"""The months, each with its files for the accountant."""

from datetime import date, timedelta
from tempfile import TemporaryFile

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Min
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.urls import URLPattern, path
from django.utils import timezone

from accounting.ledger.files import FILES
from accounting.ledger.models import ClosedMonth
from accounting.ledger.months import parse_month, this_month
from accounting.payouts.models import MirrorStatus
from orders.models import Order
from payments.models import WireEntry
from reconciliation.admin.lists import ReadOnlyAdmin
from seller.settings import shop_settings


@admin.register(ClosedMonth)
class LedgerAdmin(ReadOnlyAdmin[ClosedMonth]):
    title = "Ledger"

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: ClosedMonth | None = None) -> bool:
        """The files name buyers."""
        return request.user.has_perms(["reconciliation.view_report", "orders.view_order"])

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("", guarded(self.months), name="accounting_closedmonth_changelist"),
            path("ledger-<slug:month>.<slug:ending>", guarded(self.download), name="ledger_file"),
        ]

    def months(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        months, first = [this_month()], _first_day()
        while months[-1] > first:
            months.append((months[-1] - timedelta(days=1)).replace(day=1))
        context = {
            "title": self.title,
            "months": months,
            "closed": ClosedMonth.objects.order_by("month").last(),
            "endings": list(FILES),
            "mirror": MirrorStatus.current(),
            "zone": shop_settings().time_zone,
        }
        return self.page(request, "ledger", context)

    def download(self, request: HttpRequest, month: str, ending: str) -> StreamingHttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        try:
            chunks = FILES[ending](parse_month(month))
        except (KeyError, ValueError):
            raise Http404 from None
        name = f"ledger-{month}.{ending}"
        if ending == "zip":
            headers = {"Content-Disposition": f'attachment; filename="{name}"'}
            return StreamingHttpResponse(chunks, content_type="application/zip", headers=headers)
        # Unlike a ZIP, a CSV that was cut short would look whole. So it is finished before it is sent.
        file = TemporaryFile()  # noqa: SIM115 (the response closes it)
        file.writelines(chunks)
        file.seek(0)
        return FileResponse(file, as_attachment=True, filename=name)


def _first_day() -> date:
    ordered = timezone.localdate(Order.objects.aggregate(first=Min("created_at"))["first"])
    return min(ordered, WireEntry.objects.aggregate(first=Min("booked_on"))["first"] or ordered)
