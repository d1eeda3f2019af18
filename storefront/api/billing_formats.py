from typing import Any

from rest_framework import serializers

from orders.billing.details import LONGEST_ADDRESS, LONGEST_NAME, LONGEST_VAT_ID, Details, DetailsForm


class BillingSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=LONGEST_NAME)
    address = serializers.CharField(max_length=LONGEST_ADDRESS)
    country = serializers.CharField(min_length=2, max_length=2, help_text="An ISO 3166 code, such as DE.")
    vat_id = serializers.CharField(
        max_length=LONGEST_VAT_ID, required=False, allow_blank=True, allow_null=True
    )

    def validate(self, attrs: dict[str, Any]) -> Details:
        form = DetailsForm(attrs | {"country": attrs["country"].upper()})
        if not form.is_valid():
            raise serializers.ValidationError(
                {name: [*map(str, faults)] for name, faults in form.errors.items()}
            )
        return form.details
