from django.core.exceptions import ValidationError
from django.db import models

from seller import countries, validators
from seller.percent import PercentField


def places() -> list[tuple[str, str]]:
    return [
        (TaxRule.REST_OF_EU, "Any EU country but yours"),
        (TaxRule.ELSEWHERE, "Any country outside the EU but yours"),
        *countries.choices(),
    ]


class TaxRule(models.Model):
    """Goes before the usual rules. `orders.pricing.tax_rules` says which one applies."""

    REST_OF_EU, ELSEWHERE = "EU", "ZZ"

    class Buyers(models.TextChoices):
        CONSUMERS = "consumers", "Consumers"
        BUSINESSES = "businesses", "Businesses with a VAT id"
        ALL = "all", "All buyers"

    place = models.CharField("buyer's country", max_length=2, choices=places)
    buyers = models.CharField(max_length=10, choices=Buyers.choices, default=Buyers.CONSUMERS)
    percent = PercentField("tax rate, in percent")
    wording = models.CharField(
        "wording on the invoice",
        max_length=300,
        blank=True,
        validators=[validators.one_line],
        help_text="Printed as you write it, in every language. With a rate of 0 it must say why.",
    )

    class Meta:
        default_permissions = ()  # They are the owners' alone.
        constraints = (models.UniqueConstraint(fields=["place", "buyers"], name="one_rule_per_buyer"),)

    def __str__(self) -> str:
        return f"{self.get_place_display()}, {self.get_buyers_display()}: {self.percent}%"

    def clean(self) -> None:
        if self.percent == 0 and not self.wording:
            raise ValidationError({"wording": "An invoice without tax must say why."})
