from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiResponse, extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounting.api import views
from accounting.api.formats import PaymentSerializer
from accounting.reports import counts
from core.api import body_of
from core.money import Money
from core.users import user_of
from orders.models import Order
from payments.models import Payment
from payments.wire.entries import record_wire
from payments.wire.statement_line import LARGEST_MINOR, BadLine, StatementLine
from storefront.api.managing import HasManageToken, Strict
from storefront.api.parsing import WholeNumber

_FIELDS = {"amount": "amount_minor"}


class WireSerializer(Strict[None]):
    order = serializers.CharField(max_length=100, help_text="Its number.")
    amount_minor = WholeNumber(min_value=1, max_value=LARGEST_MINOR - 1, help_text="What has arrived.")
    currency = serializers.CharField(max_length=3)
    reference = serializers.CharField(max_length=1000, help_text="The bank's own, from the statement.")
    booked_on = serializers.DateField(required=False, help_text="Today by default.")


@extend_schema_view(
    post=extend_schema(
        tags=["manage"],
        summary="Record a wire",
        request=WireSerializer,
        responses={
            201: PaymentSerializer,
            404: OpenApiResponse(description="There is no such order."),
            409: OpenApiResponse(description="`reference_taken`: with another order or amount."),
        },
    )
)
class Payments(views.Payments):
    """Every payment on record, accepted or not, newest first."""

    def get_permissions(self) -> Any:
        return [HasManageToken()] if self.request.method == "POST" else super().get_permissions()

    def post(self, request: Request) -> Response:
        """It meets the seal like any payment, and needs approval. The same again gives the same payment."""
        wire = body_of(request, WireSerializer)
        order = get_object_or_404(Order, number=wire["order"].upper())
        amount = Money(wire["amount_minor"], wire["currency"].upper())
        try:
            line = StatementLine.of(amount, wire["reference"], wire.get("booked_on"))
        except BadLine as error:
            raise serializers.ValidationError({_FIELDS.get(error.field, error.field): str(error)}) from error
        payment = record_wire(order, line, user_of(request))
        return Response(
            PaymentSerializer(counts.with_counts(Payment.objects.all()).get(pk=payment.pk)).data, 201
        )
