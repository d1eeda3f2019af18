"""An order as it is asked for, and as it is shown."""

from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from catalog.names import MAX_LENGTH, InvalidName, parse_name
from core.languages.active import active_language
from core.money import Money
from fulfillment.buyer_status.progress import progress_of
from orders.billing import taxing
from orders.errors import NotForSale
from orders.models import Order, PaymentMethod
from orders.offers.negotiating import agreed_price_of
from orders.sealing import OrderRequest
from orders.states import PaymentStatus, State, TransferStatus
from payments.bank.instructions import instructions_for
from payments.collecting.checkout import checkout_url
from seller.lease_terms import LONGEST_LEASE
from seller.settings import shop_settings
from storefront.api.billing_formats import BillingSerializer
from storefront.api.parsing import ANY_TEXT, LARGEST_EXACT_NUMBER, Text, WholeNumber
from storefront.api.payment_formats import InstalmentSerializer, PaymentInstructionsSerializer

# Something, a dot in any of IDNA's four spellings, and something. `parse_name` decides the rest.
NAME_SHAPE = r"^ *[^\x00-\x20/:@.。．｡]+[.。．｡][^\x00-\x20/:@]+ *$"
KEY_SHAPE = r"^[!-~]([ -~]{0,253}[!-~])?$"
# `payment_status` keeps the six values that programs know.
BROADLY: dict[str, str] = {
    PaymentStatus.CHARGED_BACK: PaymentStatus.REFUNDED,
    PaymentStatus.PARTLY_PAID: PaymentStatus.PROCESSING,
    PaymentStatus.KEPT: PaymentStatus.UNDER_REVIEW,
}


class NewOrderSerializer(serializers.Serializer[None]):
    domain = Text(
        NAME_SHAPE,
        max_length=MAX_LENGTH,
        help_text="In Unicode or as an A-label, in any letter case.",
        error_messages={"invalid": gettext_lazy("Give a bare domain name, such as example.com.")},
    )
    discount_code = Text(ANY_TEXT, max_length=100, required=False, allow_blank=True, allow_null=True)
    amount_minor = WholeNumber(
        min_value=0,
        max_value=LARGEST_EXACT_NUMBER,
        required=False,
        allow_null=True,
        help_text="With `currency`: the price that the buyer saw, before or after the discount.",
    )
    currency = Text(r"^[A-Za-z]{3}$", max_length=3, required=False, allow_null=True)
    offer = WholeNumber(
        min_value=1,
        max_value=LARGEST_EXACT_NUMBER,
        required=False,
        allow_null=True,
        help_text="The id of your accepted offer for this name, to order at its price.",
    )
    language = serializers.ChoiceField(
        settings.LANGUAGES,
        required=False,
        allow_null=True,
        help_text="Of the buyer's mail and payment page: one that the shop offers. "
        "By default, `Accept-Language` decides.",
    )
    payment_method = serializers.ChoiceField(
        PaymentMethod.choices,
        required=False,
        allow_null=True,
        help_text="`card` by default. A way that the shop does not offer at this price is refused.",
    )
    months = WholeNumber(
        min_value=1,
        max_value=LONGEST_LEASE,
        required=False,
        allow_null=True,
        help_text="More than 1 makes it a lease, paid by card. At most the name's `max_lease_months`.",
    )
    billing = BillingSerializer(
        required=False,
        allow_null=True,
        help_text="Who is billed. Without it, a shop that charges tax charges its rate at home.",
    )

    def validate_language(self, language: str | None) -> str | None:
        if language and language not in (offered := shop_settings().languages):
            raise serializers.ValidationError(_("This shop offers %s.") % ", ".join(offered))
        return language

    def validate(self, attrs: dict[str, Any]) -> OrderRequest:
        attrs = {field: value for field, value in attrs.items() if value is not None}
        if ("amount_minor" in attrs) != ("currency" in attrs):
            missing = "currency" if "amount_minor" in attrs else "amount_minor"
            raise serializers.ValidationError({missing: _("Give amount_minor and currency together.")})
        try:
            name = parse_name(attrs["domain"], allow_reserved=not settings.LIVE)
        except InvalidName as error:
            raise NotForSale(str(error)) from error
        seen = Money(attrs["amount_minor"], attrs["currency"].upper()) if "currency" in attrs else None
        code, language = (
            attrs.get("discount_code", "").strip().upper(),
            attrs.get("language") or active_language(),
        )
        choices: dict[str, Any] = {
            "months": attrs.get("months", 1),
            "payment_method": PaymentMethod(attrs.get("payment_method", PaymentMethod.CARD)),
            "private_link": agreed_price_of(attrs["offer"], name.ascii) if "offer" in attrs else None,
        }
        if "billing" in attrs:
            choices["billing"] = taxing.checked(attrs["billing"])
        return OrderRequest(name.ascii, code, seen, by_api=True, language=language, **choices)


def describe_price_pair(result: dict[str, Any], **_others: object) -> dict[str, Any]:
    """For the OpenAPI document: both fields have a value, or neither has."""
    both = {"amount_minor": {"type": "integer"}, "currency": {"type": "string"}}
    neither = {field: {"type": "null"} for field in both}
    choices = [{"properties": both, "required": list(both)}, {"properties": neither}]
    result["components"]["schemas"]["NewOrder"]["anyOf"] = choices
    return result


class OrderSerializer(serializers.Serializer[Order]):
    number = serializers.CharField()
    state = serializers.ChoiceField(State.choices)
    domain = serializers.CharField(source="domain_name", help_text="The A-label.")
    amount_minor = serializers.IntegerField(help_text="The total, after any discount, markup and tax.")
    tax_minor = serializers.IntegerField(help_text="The part of `amount_minor` that is tax.")
    currency = serializers.CharField()
    payment_method = serializers.ChoiceField(PaymentMethod.choices)
    checkout_url = serializers.SerializerMethodField(help_text="Null while there is no payable session.")
    payment_instructions = serializers.SerializerMethodField(
        help_text="Null unless money is to be sent by bank now."
    )
    instalments = InstalmentSerializer(many=True, help_text="An ordinary sale has one.")
    next_step = serializers.SerializerMethodField(help_text="In plain words, for the buyer.")
    payment_status = serializers.SerializerMethodField()
    payment_detail = serializers.ChoiceField(
        PaymentStatus.choices,
        source="payment_status",
        help_text="The same in finer terms, as the order's page words it. More values may be added.",
    )
    transfer_status = serializers.ChoiceField(TransferStatus.choices)
    language = serializers.CharField(help_text="Of its mail and its payment page.")
    created_at = serializers.DateTimeField()
    url = serializers.URLField(help_text="The order's page, where the buyer receives the name.")

    @extend_schema_field(serializers.URLField(allow_null=True))
    def get_checkout_url(self, order: Order) -> str | None:
        return checkout_url(order)

    @extend_schema_field(
        serializers.ChoiceField([each for each in PaymentStatus.choices if each[0] not in BROADLY])
    )
    def get_payment_status(self, order: Order) -> str:
        if order.payment_status == PaymentStatus.PARTLY_PAID and order.has_ended_early:
            return PaymentStatus.UNPAID  # A program would wait for ever for the rest.
        return BROADLY.get(order.payment_status, order.payment_status)

    @extend_schema_field(PaymentInstructionsSerializer(allow_null=True))
    def get_payment_instructions(self, order: Order) -> object:
        instructions = instructions_for(order)
        return PaymentInstructionsSerializer(instructions).data if instructions else None

    def get_next_step(self, order: Order) -> str:
        return progress_of(order).next_step
