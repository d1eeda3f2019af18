"""What the staff endpoints take and give."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from accounting.reports.counts import MAX_LISTED, Anomaly, line_of
from accounting.reports.selection import MAX_REFERENCES_LENGTH, REFERENCES_SHAPE
from payments.models import Payment


class OrderQuery(serializers.Serializer[None]):
    order = serializers.RegexField(
        r"^[A-Za-z0-9-]+$", required=False, trim_whitespace=False, help_text="An order's number."
    )


class SelectionQuery(serializers.Serializer[None]):
    start = serializers.DateField(required=False, input_formats=["%Y-%m-%d"], help_text="First day, in UTC.")
    end = serializers.DateField(required=False, input_formats=["%Y-%m-%d"], help_text="Last day, included.")
    payments = serializers.RegexField(
        REFERENCES_SHAPE,
        max_length=MAX_REFERENCES_LENGTH,
        required=False,
        allow_blank=True,
        trim_whitespace=False,
        help_text="PaymentIntent ids or order numbers, separated by commas.",
    )


class PaymentQuery(OrderQuery, SelectionQuery):
    pass


def _anomalies() -> serializers.ListField:
    return serializers.ListField(child=serializers.ChoiceField(Anomaly.choices), help_text="Empty if normal.")


class PaymentSerializer(serializers.Serializer[Payment]):
    payment_id = serializers.CharField(
        help_text="The PaymentIntent's id, or a wire's reference after `wire:`."
    )
    order = serializers.CharField(source="order_number", allow_null=True)
    amount_minor = serializers.IntegerField()
    currency = serializers.CharField()
    accepted = serializers.BooleanField(help_text="Whether this is its order's purchase.")
    refunded_minor = serializers.IntegerField(help_text="Refunds that have succeeded.")
    deliveries = serializers.IntegerField(help_text="Authentic webhook requests about it, repeats included.")
    events = serializers.IntegerField(help_text="Distinct events about it.")
    exported = serializers.BooleanField(help_text="Whether analytics has acknowledged the purchase.")
    anomalies = serializers.SerializerMethodField()
    recorded_at = serializers.DateTimeField()

    @extend_schema_field(_anomalies())
    def get_anomalies(self, payment: Payment) -> list[Anomaly]:
        return line_of(payment).anomalies


class CountsSerializer(serializers.Serializer[Any]):
    deliveries = serializers.IntegerField()
    events = serializers.IntegerField()
    payments = serializers.IntegerField()
    purchases = serializers.IntegerField()
    exported = serializers.IntegerField()


class LineSerializer(CountsSerializer):
    payment_id = serializers.CharField()
    order = serializers.CharField(allow_null=True)
    anomalies = _anomalies()


class TakingsSerializer(serializers.Serializer[Any]):
    currency = serializers.CharField()
    purchases = serializers.IntegerField(help_text="A lease counts once, with its first instalment.")
    sales_minor = serializers.IntegerField()
    other_payments_minor = serializers.IntegerField(help_text="Received, but not accepted for an order.")
    refunds_minor = serializers.IntegerField()
    disputes_minor = serializers.IntegerField()
    fees_minor = serializers.IntegerField(help_text="Charged in this currency, for payments in any.")
    net_minor = serializers.IntegerField()
    fees_unknown = serializers.IntegerField(help_text="Payments and disputes whose fee is not known yet.")
    pending_refunds_minor = serializers.IntegerField(help_text="Not yet taken off the net.")


class ReportSerializer(serializers.Serializer[Any]):
    start = serializers.DateField(allow_null=True)
    end = serializers.DateField(allow_null=True)
    unmatched = serializers.ListField(
        child=serializers.CharField(), help_text="Those of `payments` that name no payment in the period."
    )


class CountsReportSerializer(ReportSerializer):
    totals = CountsSerializer()
    abnormal_count = serializers.IntegerField()
    abnormal = LineSerializer(many=True, help_text=f"At most {MAX_LISTED}. `payments/` pages through all.")


class MoneyReportSerializer(ReportSerializer):
    results = TakingsSerializer(many=True, help_text="One for each currency.")
