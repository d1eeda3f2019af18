from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers

from accounting.api.views import HasStaffToken
from fulfillment.buyer_status.progress import with_progress
from orders.models import Order
from orders.states import State
from storefront.api.managing import Filtered, OfDomain
from storefront.api.order_formats import OrderSerializer


class SaleQuery(OfDomain):
    state = serializers.ChoiceField(State.choices, required=False)
    buyer_email = serializers.EmailField(required=False)

    def validate_buyer_email(self, address: str) -> str:
        return address.lower()


class SaleSerializer(OrderSerializer):
    checkout_url = None  # type: ignore[assignment]  # It is the buyer's alone.
    buyer_email = serializers.CharField(help_text="Empty once it has been erased.")
    list_price_minor = serializers.IntegerField()
    discount_code = serializers.CharField()
    paid_at = serializers.DateTimeField(allow_null=True)
    fulfilled_at = serializers.DateTimeField(allow_null=True)


@extend_schema(tags=["staff"])
@extend_schema_view(
    list=extend_schema(
        summary="List every buyer's orders", description="Newest first.", parameters=[SaleQuery]
    ),
    retrieve=extend_schema(summary="Read any buyer's order"),
)
class Sales(Filtered[Order]):
    permission_classes = (HasStaffToken,)
    queryset = Order.objects.order_by("-id")
    serializer_class = SaleSerializer
    query = SaleQuery
    lookup_field, lookup_value_regex = "number", "[A-Za-z0-9-]+"

    def get_queryset(self) -> QuerySet[Order]:
        return with_progress(super().get_queryset())
