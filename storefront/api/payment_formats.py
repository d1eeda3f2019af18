"""How an order is to be paid: its instalments, and the instructions for a bank."""

from django.utils import timezone
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from orders.models import Instalment
from payments.bank.instructions import Account, Instructions


class InstalmentSerializer(serializers.Serializer[Instalment]):
    number = serializers.IntegerField()
    amount_minor = serializers.IntegerField()
    due_at = serializers.DateTimeField()
    status = serializers.SerializerMethodField()

    @extend_schema_field({"type": "string", "enum": ["upcoming", "due", "paid", "cancelled"]})
    def get_status(self, instalment: Instalment) -> str:
        order = instalment.order
        if any(each.accepted and instalment.number in each.covers for each in order.payments.all()):
            return "paid"
        if order.closed_as:
            return "cancelled"
        return "due" if instalment.due_at <= timezone.now() else "upcoming"


class BankAccountSerializer(serializers.Serializer[Account]):
    type = serializers.CharField(help_text="Stripe's word for it, such as `iban`, `aba` or `swift`.")
    details = serializers.DictField(
        source="fields", child=serializers.CharField(), help_text="Such as `iban` and `account_holder_name`."
    )


class PaymentInstructionsSerializer(serializers.Serializer[Instructions]):
    amount_minor = serializers.IntegerField(source="amount.minor", help_text="What is still to send.")
    currency = serializers.CharField(source="amount.currency")
    reference = serializers.CharField(help_text="To give with the transfer.")
    due_at = serializers.DateTimeField(help_text="By when the money must have arrived.")
    accounts = BankAccountSerializer(many=True, help_text="Stripe's, for a bank transfer. Any one will do.")
    wire_details = serializers.CharField(help_text="The seller's own account as text, for a wire.")
