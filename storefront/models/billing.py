from django.db import models
from django.utils.translation import gettext_lazy as _

from orders.models import Order


class BillingDetails(models.Model):
    """What the buyer wants printed on the receipt. It is no part of the seal, so they may correct it."""

    order = models.OneToOneField(Order, models.PROTECT, primary_key=True, related_name="billing")
    company = models.CharField(_("name or company"), max_length=200, blank=True)
    address = models.TextField(_("address"), max_length=500, blank=True)
    tax_id = models.CharField(_("tax ID"), max_length=50, blank=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.company
