import pgtrigger
from django.db import models

from orders.models import Order


class Customer(models.Model):
    """Stripe's Customer for one order. No two orders share one, so no money or card can serve another."""

    id = models.TextField(primary_key=True)
    order = models.OneToOneField(Order, models.PROTECT, related_name="customer")

    class Meta:
        default_permissions = ()
        triggers = (
            pgtrigger.Protect(name="customer_is_final", operation=pgtrigger.Update | pgtrigger.Delete),
        )

    def __str__(self) -> str:
        return self.id
