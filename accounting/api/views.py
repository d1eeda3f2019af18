"""Read-only endpoints for staff tokens."""

from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.generics import ListAPIView
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounting.api import formats
from accounting.reports import counts, takings
from accounting.reports.selection import Selection
from core.api import query_of
from core.snapshot import one_moment
from payments.models import Payment


class HasStaffToken(BasePermission):
    message = _("This needs a token made with `api_token EMAIL --staff`.")

    def has_permission(self, request: Request, view: APIView) -> bool:
        return getattr(request.auth, "staff", False)


def order_filter(query: dict[str, Any]) -> dict[str, str]:
    return {"order__number": query.pop("order").upper()} if "order" in query else {}


def _heading(selection: Selection) -> dict[str, object]:
    return {"start": selection.start, "end": selection.end, "unmatched": selection.unmatched()}


@extend_schema_view(
    get=extend_schema(tags=["staff"], summary="List payments", parameters=[formats.PaymentQuery])
)
class Payments(ListAPIView[Payment]):
    """Every payment on record, accepted or not, newest first."""

    permission_classes = (HasStaffToken,)
    serializer_class = formats.PaymentSerializer
    lookup_field = "payment_id"

    def get_queryset(self) -> QuerySet[Payment]:
        query = query_of(self.request, formats.PaymentQuery)
        of_order = order_filter(query)
        chosen = Selection.of(**query).payments().filter(**of_order)
        return counts.with_counts(chosen).prefetch_related("refunds")


@extend_schema(
    tags=["staff"],
    summary="Compare deliveries, events, payments and exports",
    parameters=[formats.SelectionQuery],
    responses=formats.CountsReportSerializer,
)
class CountsReport(APIView):
    """Three deliveries of one event for one payment are normal. What is not is listed."""

    permission_classes = (HasStaffToken,)

    def get(self, request: Request) -> Response:
        selection = Selection.of(**query_of(request, formats.SelectionQuery))
        with one_moment():
            number, lines = counts.abnormal(selection)
            report = {"totals": counts.totals(selection), "abnormal_count": number, "abnormal": lines}
        return Response(formats.CountsReportSerializer(report | _heading(selection)).data)


@extend_schema(
    tags=["staff"],
    summary="Sum the money in each currency",
    parameters=[formats.SelectionQuery],
    responses=formats.MoneyReportSerializer,
)
class MoneyReport(APIView):
    """Sales, refunds, disputes, fees and net. Currencies are never added together."""

    permission_classes = (HasStaffToken,)

    def get(self, request: Request) -> Response:
        selection = Selection.of(**query_of(request, formats.SelectionQuery))
        report = {"results": [ledger.total for ledger in takings.ledgers(selection)]}
        return Response(formats.MoneyReportSerializer(report | _heading(selection)).data)
