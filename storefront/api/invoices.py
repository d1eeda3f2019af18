from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.reverse import reverse
from rest_framework.viewsets import ReadOnlyModelViewSet

from accounting.api.views import HasStaffToken, order_filter
from accounting.invoices.models import Invoice
from accounting.invoices.pdf import download
from core.api import query_of
from core.users import user_of


class InvoiceQuery(serializers.Serializer[None]):
    order = serializers.RegexField(r"^[A-Za-z0-9-]+$", required=False, help_text="An order's number.")


class InvoiceSerializer(serializers.Serializer[Invoice]):
    number = serializers.CharField()
    kind = serializers.ChoiceField(Invoice.Kind.choices, help_text="The amounts of both are positive.")
    occasion = serializers.ChoiceField(Invoice.Occasion.choices)
    order = serializers.CharField(source="order.number")
    corrects = serializers.CharField(allow_null=True, help_text="The number of an earlier document.")
    issued_on = serializers.DateField()
    net_minor = serializers.IntegerField()
    tax_minor = serializers.IntegerField()
    total_minor = serializers.IntegerField()
    currency = serializers.CharField()
    pdf_url = serializers.SerializerMethodField(help_text="Fetch it with the same token.")

    def get_pdf_url(self, invoice: Invoice) -> str:
        return reverse("api-invoice-pdf", [invoice.number], request=self.context["request"])


class WhateverIsAccepted(DefaultContentNegotiation):
    """A client that asks for a PDF is not told that only JSON is served."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


@extend_schema_view(
    list=extend_schema(
        summary="List invoices and credit notes",
        description="Oldest first. A buyer sees their own, and a staff token all.",
        parameters=[InvoiceQuery],
    ),
    retrieve=extend_schema(summary="Read an invoice or a credit note"),
)
class Invoices(ReadOnlyModelViewSet[Invoice]):
    queryset = Invoice.objects.select_related("order", "corrects").order_by("id")
    serializer_class = InvoiceSerializer
    lookup_field, lookup_value_regex = "number", "[A-Za-z0-9-]+"

    def get_queryset(self) -> QuerySet[Invoice]:
        invoices = super().get_queryset()
        if HasStaffToken().has_permission(self.request, self):
            return invoices
        return invoices.filter(order__buyer=user_of(self.request))

    def filter_queryset(self, queryset: Any) -> Any:
        return queryset.filter(**order_filter(query_of(self.request, InvoiceQuery)))

    @extend_schema(summary="Download its PDF", responses={(200, "application/pdf"): OpenApiTypes.BINARY})
    @action(detail=True, content_negotiation_class=WhateverIsAccepted)
    def pdf(self, request: Request, number: str) -> HttpResponse:
        return download(self.get_object())
