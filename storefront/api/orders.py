import re
from contextlib import suppress

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import (
    OpenApiExample,
    OpenApiParameter,
    OpenApiResponse,
    extend_schema,
    extend_schema_view,
)
from rest_framework.decorators import action
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ReadOnlyModelViewSet

from core.users import user_of
from fulfillment.buyer_status.progress import with_progress
from orders.errors import Refusal
from orders.models import Order
from orders.sealing import place_order
from orders.states import State
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments.collecting import checkout, unpaid
from payments.leases import charging
from storefront.api.order_formats import KEY_SHAPE, NewOrderSerializer, OrderSerializer
from storefront.api.throttling import client_address

KEY = OpenApiParameter(
    "Idempotency-Key",
    str,
    OpenApiParameter.HEADER,
    required=True,
    pattern=KEY_SHAPE,
    description="Your own name for this purchase, such as a UUID. Repeating it gives the same order.",
)


def _refusal(text: str) -> OpenApiResponse:
    return OpenApiResponse(description=text)


@extend_schema_view(
    list=extend_schema(summary="List your orders", description="Newest first."),
    retrieve=extend_schema(summary="Read an order", description="Another buyer's order is not found."),
)
class Orders(ReadOnlyModelViewSet[Order]):
    queryset = Order.objects.order_by("-id")
    serializer_class = OrderSerializer
    lookup_field = "number"
    lookup_value_regex = "[A-Za-z0-9-]+"

    def get_queryset(self) -> QuerySet[Order]:
        return with_progress(self._own())

    @extend_schema(
        summary="Order a name",
        request=NewOrderSerializer,
        parameters=[KEY],
        examples=[OpenApiExample("At the listed price", {"domain": "harbor.example"}, request_only=True)],
        responses={
            201: OrderSerializer,
            404: _refusal("`not_for_sale`."),
            409: _refusal(
                "`name_taken`, `price_changed`, `bad_discount`, `vat_id_unknown` or `too_many_orders`."
            ),
            422: _refusal("`idempotency_key_reused`: this key has already made a different order."),
            503: _refusal("`vat_check_unavailable`: VIES cannot check the VAT id now. Nothing was ordered."),
        },
    )
    def create(self, request: Request) -> Response:
        """Seals the price, reserves the name and opens a Checkout Session. Ordering accepts the shop's terms.

        If Stripe fails, the order stands and `checkout_url` is null: call `pay/`.
        """
        key = request.headers.get(KEY.name, "").strip()
        if not re.fullmatch(KEY_SHAPE, key):
            raise ValidationError({KEY.name: [_("Send this header, with 1 to 255 ASCII characters.")]})
        wanted = NewOrderSerializer(data=request.data)
        wanted.is_valid(raise_exception=True)
        order = place_order(user_of(request), wanted.validated_data, key, client_address(request))
        with suppress(Refusal):
            if not order.first_paid_at:  # A repeat asks for no further instalment.
                checkout.pay(order)
        response = self._show(order, 201)
        response["Location"] = self.reverse_action("detail", args=[order.number])
        return response

    @extend_schema(
        summary="Get the address at which to pay",
        request=None,
        responses={
            200: OrderSerializer,
            409: _refusal(
                "`not_payable`: the order is paid, being paid or closed. "
                "`checkout_refused`: Stripe will not take its amount or the buyer's address."
            ),
            503: _refusal("`checkout_unavailable` or `unavailable`. It is safe to try again."),
        },
    )
    @action(detail=True, methods=["post"])
    def pay(self, request: Request, number: str) -> Response:
        """Gives the order with its one payable session, making that if there is none."""
        order = get_object_or_404(self._own(), number=number)
        (charging.pay_by_link if order.state == State.LEASING else checkout.pay)(order)
        return self._show(order, 200)

    @extend_schema(
        summary="Cancel an unpaid order",
        request=None,
        responses={
            200: OrderSerializer,
            202: OpenApiResponse(OrderSerializer, "It closes once Stripe confirms that it was not paid."),
            409: _refusal("`not_cancellable`: a payment has arrived or is processing."),
        },
    )
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, number: str) -> Response:
        """Ends the Checkout Session at Stripe, and then frees the name."""
        order = get_object_or_404(self._own(), number=number)
        order = unpaid.cancel(order, Cause.buyer(Why.CANCELLED_BY_API))
        return self._show(order, 202 if order.state == State.AWAITING_PAYMENT else 200)

    def _own(self) -> QuerySet[Order]:
        return super().get_queryset().filter(buyer=user_of(self.request))

    def _show(self, order: Order, status: int) -> Response:
        return Response(OrderSerializer(self.get_queryset().get(pk=order.pk)).data, status)
