from django.db.models import Exists, OuterRef, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.permissions import AllowAny

from catalog.models import Domain
from catalog.names import MAX_LENGTH, is_look_alike, rules_for
from catalog.search import search
from orders.errors import Refusal
from orders.models import Order
from orders.sealing import buy_now_price


class DomainQuery(serializers.Serializer[None]):
    q = serializers.RegexField(
        r"^[^\x00]*$",
        required=False,
        allow_blank=True,
        help_text="Words that the name contains, or that begin words of its description.",
    )
    ending = serializers.RegexField(
        r"^[^\x00]*$", required=False, allow_blank=True, help_text="Like `co.uk`."
    )
    currency = serializers.RegexField(r"^[A-Za-z]{3}$", required=False, trim_whitespace=False)
    max_length = serializers.IntegerField(
        min_value=1, max_value=MAX_LENGTH, required=False, help_text="Characters before the ending."
    )


class DomainSerializer(serializers.Serializer[Domain]):
    domain = serializers.CharField(source="name", help_text="The A-label, which identifies the name.")
    display_name = serializers.CharField()
    description = serializers.CharField()
    amount_minor = serializers.IntegerField(
        source="price_minor", allow_null=True, help_text="Null if the price is on request."
    )
    currency = serializers.SerializerMethodField()
    orderable = serializers.SerializerMethodField(help_text="False if the buyer must ask the seller.")
    look_alike = serializers.SerializerMethodField(help_text="Its letters could pass for other ones.")
    rules = serializers.SerializerMethodField(help_text="What to tell the buyer before they pay.")

    def get_currency(self, domain: Domain) -> str | None:
        return domain.currency or None

    def get_orderable(self, domain: Domain) -> bool:
        try:
            buy_now_price(domain)
        except Refusal:
            return False
        return True

    def get_look_alike(self, domain: Domain) -> bool:
        return is_look_alike(domain.display_name)

    def get_rules(self, domain: Domain) -> list[str]:
        return rules_for(domain.ending)


@extend_schema(summary="List the names for sale", parameters=[DomainQuery])
class Domains(ListAPIView[Domain]):
    """Listed names that no order holds, from A to Z. No token is needed."""

    permission_classes = (AllowAny,)
    serializer_class = DomainSerializer
    lookup_field = "name"

    def get_queryset(self) -> QuerySet[Domain]:
        query = DomainQuery(data=self.request.query_params.dict())
        query.is_valid(raise_exception=True)
        held = Order.objects.filter(domain=OuterRef("pk"), holds_name=True)
        return search(**query.validated_data).filter(~Exists(held)).prefetch_related("account")
