from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from catalog.models import Domain
from core.api import body_of
from core.money import CURRENCIES, Money
from core.users import user_of
from orders.models import PrivateLink
from storefront import private_links
from storefront.api.managing import ID_SHAPE, Filtered, HasManageToken, OfDomain, Strict
from storefront.api.parsing import LARGEST_EXACT_NUMBER, WholeNumber

KEY = OpenApiParameter(
    "Idempotency-Key",
    str,
    OpenApiParameter.HEADER,
    description="With the same key and body, you get the same link again.",
)


class NewLinkSerializer(Strict[None]):
    domain = serializers.CharField(help_text="It may be unlisted or have no price.")
    amount_minor = WholeNumber(min_value=1, max_value=LARGEST_EXACT_NUMBER)
    currency = serializers.CharField()
    days = WholeNumber(min_value=1, max_value=private_links.MOST_DAYS, default=private_links.USUAL_DAYS)
    lead_email = serializers.EmailField(
        max_length=254,
        allow_blank=True,
        default="",
        help_text="Their enquiries about the name count as answered.",
    )

    def validate_domain(self, name: str) -> Domain:
        return private_links.unsold_domain(name)

    def validate_currency(self, code: str) -> str:
        if code.upper() not in CURRENCIES:
            raise serializers.ValidationError(f"Choose one of {', '.join(CURRENCIES)}.")
        return code.upper()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        try:
            price = private_links.chargeable(Money(attrs.pop("amount_minor"), attrs.pop("currency")))
        except ValidationError as error:
            raise serializers.ValidationError({"amount_minor": error.messages}) from error
        return attrs | {"price": price}


class LinkSerializer(serializers.Serializer[PrivateLink]):
    id = serializers.IntegerField()
    domain = serializers.CharField(source="domain.name")
    amount_minor = serializers.IntegerField(source="price_minor")
    currency = serializers.CharField()
    lead_email = serializers.CharField()
    status = serializers.ChoiceField(private_links.LinkStatus.choices)
    created_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField()


class MadeLinkSerializer(LinkSerializer):
    url = serializers.URLField(help_text="Keep it: it is not stored.")
    warning = serializers.CharField(help_text="What the link says for now, if it cannot sell the name.")


@extend_schema(tags=["manage"])
@extend_schema_view(
    list=extend_schema(summary="List private links", description="Newest first.", parameters=[OfDomain]),
    retrieve=extend_schema(summary="Read a private link"),
)
class PrivateLinks(Filtered[PrivateLink]):
    permission_classes = (HasManageToken,)
    queryset = PrivateLink.objects.select_related("domain").order_by("-id")
    serializer_class = LinkSerializer
    query = OfDomain
    lookup_field, lookup_value_regex = "id", ID_SHAPE

    def get_queryset(self) -> QuerySet[PrivateLink]:
        return private_links.with_status(super().get_queryset())

    @extend_schema(
        summary="Make a private link",
        request=NewLinkSerializer,
        parameters=[KEY],
        responses={201: MadeLinkSerializer},
    )
    def create(self, request: Request) -> Response:
        """Whoever has its `url` can buy the name at this price, once, until it expires."""
        terms, key = body_of(request, NewLinkSerializer), request.headers.get(KEY.name, "")
        made = private_links.make_link(**terms, by=user_of(request), key=key)
        shown = LinkSerializer(self.get_queryset().get(pk=made.link.pk)).data
        return Response({**shown, "url": made.address, "warning": made.refusal}, 201)

    @extend_schema(summary="Revoke a private link", request=None)
    @action(detail=True, methods=["post"])
    def revoke(self, request: Request, id: str) -> Response:
        """An order that was already placed through it stands."""
        private_links.revoke(PrivateLink.objects.filter(pk=id))
        return self.retrieve(request)
