import hashlib

from django.conf import settings
from django.db import models
from django.utils import timezone

from catalog.models import Domain
from core.money import Money


class PrivateLink(models.Model):
    """An agreed price, good for one purchase until it expires.

    It is for whoever has its token, or, if it came of an offer, for that buyer alone.
    """

    token_digest = models.TextField(unique=True, null=True, editable=False)  # noqa: DJ001 (unique)
    buyer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, editable=False, related_name="+"
    )
    domain = models.ForeignKey(Domain, models.PROTECT, related_name="private_links")
    price_minor = models.BigIntegerField()
    currency = models.CharField(max_length=3)
    lead_email = models.EmailField(blank=True)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True, blank=True)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (
            models.CheckConstraint(condition=models.Q(price_minor__gt=0), name="link_has_price"),
            models.CheckConstraint(
                condition=models.Q(token_digest=None) ^ models.Q(buyer=None), name="link_has_token_or_buyer"
            ),
        )

    def __str__(self) -> str:
        return f"{self.domain} for {self.price}"

    @staticmethod
    def digest(token: str) -> str:
        return hashlib.sha256(token.encode()).hexdigest()

    @property
    def price(self) -> Money:
        return Money(self.price_minor, self.currency)

    def is_usable(self) -> bool:
        live = self.revoked_at is None and timezone.now() < self.expires_at
        return live and not self.orders.exclude(first_paid_at=None).exists()
