import pgtrigger
from django.db import models

from core.erasable import only_erasable
from orders.models.order import Order
from orders.pricing.tax_rules import Taxation, TaxReason
from seller import countries
from seller.percent import PercentField


class VatStatus(models.TextChoices):
    """What VIES said of a buyer's VAT id. The labels are for staff."""

    NOT_ASKED = "not_asked", "VIES was not asked"
    VALID = "valid", "VIES confirmed it"
    UNKNOWN = "unknown", "VIES did not know it"
    CANNOT_TELL = "cannot_tell", "VIES could not tell"


_PERSONAL = ("name", "address", "vat_id", "vies_name", "vies_address", "vies_reference")
_FINAL = [
    "order",
    "country",
    "vat_status",
    "vat_checked_at",
    "tax_percent",
    "tax_reason",
    "tax_wording",
    "is_invoiced",
    "seller_name",
    "seller_details",
    "seller_country",
    "seller_vat_id",
]


class Billing(models.Model):
    """The part of the seal that says who sold to whom, and under which tax.

    An order has none if the shop neither taxed nor invoiced, and the buyer gave no details.
    """

    PERSONAL = _PERSONAL

    order = models.OneToOneField(Order, models.PROTECT, primary_key=True, related_name="sealed_billing")
    name = models.TextField(default="")
    address = models.TextField(default="")
    country = models.CharField(max_length=2, default="")
    vat_id = models.TextField(default="")

    vat_status = models.TextField(choices=VatStatus.choices, default=VatStatus.NOT_ASKED)
    vat_checked_at = models.DateTimeField(null=True)
    vies_name = models.TextField(default="")
    vies_address = models.TextField(default="")
    # The consultation number, with which the seller proves the check to their tax office.
    vies_reference = models.TextField(default="")

    tax_percent = PercentField()
    tax_reason = models.TextField(choices=TaxReason.choices)
    tax_wording = models.TextField(default="")

    is_invoiced = models.BooleanField()
    seller_name = models.TextField()
    seller_details = models.TextField()
    seller_country = models.CharField(max_length=2)
    seller_vat_id = models.TextField()

    class Meta:
        default_permissions = ()
        triggers = (
            pgtrigger.ReadOnly(name="billing_is_final", fields=_FINAL),
            only_erasable("billing_is_only_erased", *_PERSONAL),
            pgtrigger.Protect(name="billing_is_kept", operation=pgtrigger.Delete),
        )

    def __str__(self) -> str:
        return str(self.order)

    @property
    def taxation(self) -> Taxation:
        return Taxation(self.tax_percent, TaxReason(self.tax_reason), self.tax_wording)

    @property
    def country_name(self) -> str:
        return countries.name_of(self.country)
