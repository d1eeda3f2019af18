"""A name as anybody sees it, as the seller sees it, and as the seller changes it."""

from typing import Any

from rest_framework import serializers

from catalog.models import Domain, StatusReason
from catalog.names import MAX_LENGTH, is_look_alike, rules_for
from orders.errors import Refusal
from orders.pricing.lease import LeaseTerms
from orders.sealing import buy_now_price
from seller.settings import shop_settings
from storefront.api.managing import Strict
from storefront.api.parsing import ANY_TEXT, LARGEST_EXACT_NUMBER, WholeNumber


def _words(help_text: str) -> serializers.RegexField:
    return serializers.RegexField(ANY_TEXT, required=False, allow_blank=True, help_text=help_text)


class WordsQuery(serializers.Serializer[None]):
    q = _words("Words that the name contains, or that begin words of its description.")


class DomainQuery(WordsQuery):
    category = _words("As it is spelled in `categories`.")
    featured = serializers.BooleanField(required=False)
    ending = _words("Like `co.uk`.")
    currency = serializers.RegexField(r"^[A-Za-z]{3}$", required=False, trim_whitespace=False)
    max_length = serializers.IntegerField(
        min_value=1, max_value=MAX_LENGTH, required=False, help_text="Characters before the ending."
    )


class PortfolioQuery(WordsQuery):
    status = serializers.ChoiceField(Domain.Status.choices, required=False)


class DomainSerializer(serializers.Serializer[Domain]):
    domain = serializers.CharField(source="name", help_text="The A-label, which identifies the name.")
    display_name = serializers.CharField()
    description = serializers.CharField()
    status = serializers.ChoiceField(Domain.Status.choices)
    featured = serializers.BooleanField()
    categories = serializers.ListField(child=serializers.CharField())
    amount_minor = serializers.IntegerField(
        source="price_minor", allow_null=True, help_text="Null if the price is on request."
    )
    min_offer_minor = serializers.IntegerField(allow_null=True)
    max_lease_months = serializers.SerializerMethodField(help_text="0 if the name cannot be leased.")
    currency = serializers.SerializerMethodField(help_text="Of the price and the minimum offer.")
    orderable = serializers.SerializerMethodField(
        help_text="False if the buyer must ask the seller, or an order holds the name."
    )
    look_alike = serializers.SerializerMethodField(help_text="Its letters could pass for other ones.")
    rules = serializers.SerializerMethodField(help_text="What to tell the buyer before they pay.")

    def get_currency(self, domain: Domain) -> str | None:
        """With no price or minimum, a currency would tell that there is a floor."""
        return domain.currency or (domain.offer_currency if domain.min_offer_minor else None)

    def get_max_lease_months(self, domain: Domain) -> int | None:
        return LeaseTerms.of(domain, shop_settings()).longest

    def get_orderable(self, domain: Domain) -> bool:
        try:
            buy_now_price(domain)
        except Refusal:
            return False
        return not getattr(domain, "hold", None)

    def get_look_alike(self, domain: Domain) -> bool:
        return is_look_alike(domain.display_name)

    def get_rules(self, domain: Domain) -> list[str]:
        return rules_for(domain.ending)


def _amount(**options: Any) -> WholeNumber:
    return WholeNumber(
        min_value=0, max_value=LARGEST_EXACT_NUMBER, required=False, allow_null=True, **options
    )


def _text(**options: Any) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, **options)


def _day() -> serializers.DateField:
    return serializers.DateField(required=False, allow_null=True)


class Currency(serializers.CharField):
    """In any letter case. Null stands for none, which is stored as empty."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, allow_null=True, **options)

    def run_validation(self, data: Any = serializers.empty) -> str:
        return (super().run_validation(data) or "").upper()

    def to_representation(self, value: str) -> Any:
        return value or None


class SellersFields(serializers.Serializer[Domain]):
    """What only the seller reads."""

    floor_minor = _amount(help_text="The least that you would take.")
    status_note = _text()
    cost_minor = _amount()
    cost_currency = Currency()
    bought_on = _day()
    registrar = _text(help_text="Where the name is held, if that account is not connected.")
    expires_on = _day()
    transfer_locked_until = _day()
    sale_price_minor = _amount(help_text="This and the next four are for a name that was sold elsewhere.")
    sale_currency = Currency()
    commission_minor = _amount()
    venue = _text()
    sold_on = _day()


class OwnDomainSerializer(DomainSerializer, SellersFields):
    status_reason = serializers.ChoiceField(
        StatusReason.choices, allow_blank=True, help_text="Why it is withheld or sold."
    )
    hold = serializers.CharField(
        allow_null=True, help_text="`reserved` or `paid` while an order is under way."
    )

    def get_currency(self, domain: Domain) -> str | None:
        return domain.currency or domain.offer_currency or None

    def get_max_lease_months(self, domain: Domain) -> int | None:
        """The name's own figure, so that it can be sent back as it was read."""
        return domain.max_lease_months


class _Offering(Strict[Domain], SellersFields):
    amount_minor = _amount(source="price_minor", help_text="Null for a price on request.")
    currency = Currency(help_text="Of the price, the minimum offer and the floor.")
    min_offer_minor = _amount()
    max_lease_months = WholeNumber(
        required=False, allow_null=True, help_text="2 to 60, or 0 for no lease. Null follows the settings."
    )
    status = serializers.ChoiceField(Domain.Status.choices, required=False)
    description = _text()
    featured = serializers.BooleanField(required=False)
    categories = serializers.ListField(child=serializers.CharField(), required=False)


class NewDomainSerializer(_Offering):
    domain = serializers.CharField(
        source="name", help_text="In Unicode or as an A-label, in any letter case."
    )


class DomainChangeSerializer(_Offering):
    still_mine = serializers.BooleanField(
        required=False, help_text="Needed to bring back a name that is sold or withheld."
    )
    stop_sale = serializers.BooleanField(
        required=False, help_text="Needed to withhold or mark as sold a name that a buyer has paid for here."
    )
