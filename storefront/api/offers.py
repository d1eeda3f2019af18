from collections.abc import Callable
from typing import Any, TypeVar

from django.conf import settings
from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiResponse, extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from catalog.names import MAX_LENGTH, InvalidName, parse_name
from core.api import body_of
from core.languages.active import active_language
from core.money import Money
from core.users import user_of
from orders.errors import NotForSale
from orders.offers.models import MAX_MESSAGE, MAX_NAME, MAX_PHONE, Move, MoveKind, Offer, OfferStatus, Party
from orders.offers.negotiating import OfferRequest, make_move, make_offer
from storefront.api.managing import ID_SHAPE, Filtered, OfDomain, manages, objections_by_field
from storefront.api.order_formats import NAME_SHAPE
from storefront.api.parsing import ANY_TEXT, LARGEST_EXACT_NUMBER, Text, WholeNumber

View = TypeVar("View", bound=Callable[..., Any])

_ONE_LINE = r"^[^\x00-\x1f]*$"


def _optional(shape: str, length: int) -> Text:
    return Text(shape, max_length=length, allow_blank=True, default="")


class NewOfferSerializer(serializers.Serializer[None]):
    domain = Text(NAME_SHAPE, max_length=MAX_LENGTH)
    amount_minor = WholeNumber(min_value=1, max_value=LARGEST_EXACT_NUMBER)
    currency = Text(r"^[A-Za-z]{3}$", max_length=3, help_text="The name's own, if it has one.")
    message = _optional(ANY_TEXT, MAX_MESSAGE)
    name = _optional(_ONE_LINE, MAX_NAME)
    company = _optional(_ONE_LINE, MAX_NAME)
    phone = _optional(_ONE_LINE, MAX_PHONE)


class NewMoveSerializer(serializers.Serializer[None]):
    version = WholeNumber(min_value=0, max_value=LARGEST_EXACT_NUMBER, help_text="The one that you saw.")
    message = _optional(ANY_TEXT, MAX_MESSAGE)


class CounterSerializer(NewMoveSerializer):
    amount_minor = WholeNumber(min_value=1, max_value=LARGEST_EXACT_NUMBER)


class OfferQuery(OfDomain):
    status = serializers.ChoiceField(OfferStatus.values, required=False)


class MoveSerializer(serializers.Serializer[Move]):
    kind = serializers.CharField(help_text=f"One of {', '.join(MoveKind.values)}. More may be added.")
    by = serializers.ChoiceField(Party.values)
    amount_minor = serializers.IntegerField(help_text="The amount that stood after this move.")
    message = serializers.CharField()
    at = serializers.DateTimeField()


class OfferSerializer(serializers.Serializer[Offer]):
    id = serializers.IntegerField()
    version = serializers.IntegerField()
    status = serializers.ChoiceField(
        OfferStatus.values, help_text="`open` waits for the seller, and `countered` for the buyer."
    )
    domain = serializers.CharField(source="domain.name")
    amount_minor = serializers.IntegerField(help_text="The last amount that either side named.")
    currency = serializers.CharField()
    reserved = serializers.BooleanField(source="holds_name", help_text="It keeps the name for its buyer.")
    email = serializers.CharField(source="buyer.email")
    name = serializers.CharField(source="buyer_name")
    company = serializers.CharField()
    phone = serializers.CharField()
    created_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField()
    url = serializers.URLField(help_text="The buyer's page.")
    moves = MoveSerializer(many=True)


def _move(summary: str, body: type[NewMoveSerializer] = NewMoveSerializer) -> Callable[[View], View]:
    refused = OpenApiResponse(description="`stale`, `move_refused`, `name_taken` or `too_many_offers`.")
    return extend_schema(summary=summary, request=body, responses={200: OfferSerializer, 409: refused})


@extend_schema(tags=["offers"])
@extend_schema_view(
    list=extend_schema(
        summary="List offers",
        description="Your own, newest first. A manage token gets everybody's, and moves as the seller.",
        parameters=[OfferQuery],
    ),
    retrieve=extend_schema(summary="Read an offer", description="Another buyer's offer is not found."),
)
class Offers(Filtered[Offer]):
    queryset = Offer.objects.prefetch_related("buyer", "domain", "moves").order_by("-id")
    serializer_class = OfferSerializer
    query = OfferQuery
    lookup_field, lookup_value_regex = "id", ID_SHAPE

    def get_queryset(self) -> QuerySet[Offer]:
        offers = super().get_queryset()
        return offers if manages(self.request) else offers.filter(buyer=user_of(self.request))

    @extend_schema(
        summary="Make an offer",
        request=NewOfferSerializer,
        responses={
            201: OfferSerializer,
            404: OpenApiResponse(description="`not_for_sale`."),
            409: OpenApiResponse(description="`name_taken`, `already_negotiating` or `too_many_offers`."),
        },
    )
    def create(self, request: Request) -> Response:
        """The same amount again gives the same offer. Another changes it, until the seller has answered."""
        given = body_of(request, NewOfferSerializer)
        try:
            name = parse_name(given.pop("domain"), allow_reserved=not settings.LIVE).ascii
        except InvalidName as error:
            raise NotForSale(str(error)) from error
        amount = Money(given.pop("amount_minor"), given.pop("currency").upper())
        wanted = OfferRequest(name, amount, **given, language=active_language())
        with objections_by_field(amount="amount_minor"):
            offer = make_offer(user_of(request), wanted)
        location = self.reverse_action("detail", args=[offer.pk])
        return Response(OfferSerializer(offer).data, 201, headers={"Location": location})

    @_move("Accept the other side's amount")
    @action(detail=True, methods=["post"])
    def accept(self, request: Request, id: str) -> Response:
        """It reserves the name for three days. The buyer orders it with `offer` in `POST orders/`."""
        return self._make(MoveKind.ACCEPT, NewMoveSerializer)

    @_move("Name another amount", CounterSerializer)
    @action(detail=True, methods=["post"])
    def counter(self, request: Request, id: str) -> Response:
        """The other side then has seven days to answer."""
        return self._make(MoveKind.OFFER, CounterSerializer)

    @_move("Decline or withdraw")
    @action(detail=True, methods=["post"])
    def decline(self, request: Request, id: str) -> Response:
        """It also ends an agreed price at which no order stands."""
        return self._make(MoveKind.DECLINE, NewMoveSerializer)

    @_move("Write to the other side")
    @action(detail=True, methods=["post"])
    def message(self, request: Request, id: str) -> Response:
        """Here `message` may not be empty."""
        return self._make(MoveKind.MESSAGE, NewMoveSerializer)

    def _make(self, kind: MoveKind, body: type[NewMoveSerializer]) -> Response:
        offer, staff = self.get_object(), user_of(self.request) if manages(self.request) else None
        with objections_by_field(amount="amount_minor"):
            offer = make_move(offer, kind, staff=staff, **body_of(self.request, body))
        return Response(OfferSerializer(offer).data)
