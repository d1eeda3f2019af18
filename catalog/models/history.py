from django.db import models

from catalog.models.domain import Domain, StatusReason, money_or_none
from core.money import Money


class DomainChange(models.Model):
    """One change of a name's status or price. A trigger writes it, so that none can go unrecorded."""

    domain = models.ForeignKey(Domain, models.CASCADE, related_name="changes")
    at = models.DateTimeField()
    # Empty for a change made outside the shop, in SQL.
    actor = models.TextField()
    old_status = models.TextField(choices=Domain.Status)
    status = models.TextField(choices=Domain.Status)
    status_reason = models.TextField(choices=StatusReason)
    old_price_minor = models.BigIntegerField(null=True)
    old_currency = models.TextField()
    price_minor = models.BigIntegerField(null=True)
    currency = models.TextField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.domain}: {self.status}"

    @property
    def old_price(self) -> Money | None:
        return money_or_none(self.old_price_minor, self.old_currency)

    @property
    def price(self) -> Money | None:
        return money_or_none(self.price_minor, self.currency)
