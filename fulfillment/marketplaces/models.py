import re

from django.db import models
from django.db.models import Q
from django.utils import timezone

from catalog.models import Domain
from catalog.models.account import HasCredentials
from core.money import Money
from fulfillment.marketplaces.adapters import ADAPTERS
from fulfillment.marketplaces.adapters.base import Market, Seen


class Marketplace(HasCredentials):
    """The seller's account at a marketplace. Without an adapter, its file tells the shop what is listed."""

    name = models.CharField(max_length=60, unique=True)
    adapter_key = models.TextField(default="", editable=False)
    live = models.BooleanField(default=False, editable=False)
    prices_in_step = models.BooleanField(default=False, editable=False)
    listed_at = models.DateTimeField("list last read", null=True, editable=False)
    sales_read_at = models.DateTimeField(null=True, editable=False)
    # A reading of the list that is under way, and how far it has come.
    sync_began_at = models.DateTimeField(null=True, editable=False)
    sync_place = models.PositiveIntegerField(default=0, editable=False)
    # By the part of the work that fails: since when, and the last error.
    problems = models.JSONField(default=dict, editable=False)

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name

    @property
    def adapter(self) -> type[Market] | None:
        return ADAPTERS.get(self.adapter_key)

    @property
    def subject(self) -> str:
        return f"marketplace:{self.name}"

    def is_venue_of(self, domain: Domain) -> bool:
        """Whether the name's sale was made here. Staff write the venue in their own way."""
        names = {self.name, *(self.adapter.label.split() if self.adapter else ())}
        return any(re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", domain.venue) for name in names)


class Wish(models.TextChoices):
    ON = "on"
    OFF = "off"
    AS_IT_IS = "as_it_is"


class Listing(models.Model):
    """A name at a marketplace: what the shop wants, and last saw. It changes under the name's lock."""

    marketplace = models.ForeignKey(Marketplace, models.CASCADE, related_name="+", db_index=False)
    domain = models.ForeignKey(Domain, models.CASCADE, related_name="market_listings")

    wanted = models.TextField(choices=Wish, default=Wish.ON)
    seen = models.TextField(choices=Seen, default=Seen.ON_SALE)
    seen_at = models.DateTimeField(default=timezone.now)
    # These four are as it last was on sale.
    price_minor = models.BigIntegerField(null=True)
    currency = models.TextField(default="")
    least_minor = models.BigIntegerField(default=0)
    terms = models.JSONField(null=True)

    # Committed before the call, so that a listing is put back even if the reply was lost.
    taken_off = models.BooleanField(default=False)
    # It was read back as off sale, and after that the marketplace's sales were read.
    known_off = models.BooleanField(default=False)
    # While this is set, a job is closing the gap between the wish and what was seen.
    gap_since = models.DateTimeField(null=True)
    problem = models.JSONField(null=True)
    refused_price_minor = models.BigIntegerField(null=True)

    class Meta:
        default_permissions = ()
        constraints = (models.UniqueConstraint(fields=["marketplace", "domain"], name="one_listing_a_name"),)
        indexes = (
            models.Index(fields=["domain"], condition=~Q(wanted=Wish.ON), name="listing_not_wanted_on"),
        )

    def __str__(self) -> str:
        return f"{self.domain.name} at {self.marketplace}"

    @property
    def price(self) -> Money | None:
        return None if self.price_minor is None else Money(self.price_minor, self.currency)

    @property
    def has_gap(self) -> bool:
        return not self.known_off if self.wanted == Wish.OFF else self.wanted == Wish.ON and self.taken_off


class ReportedSale(models.Model):
    """Each takes effect once, so that staff can overrule it."""

    marketplace = models.ForeignKey(Marketplace, models.CASCADE, related_name="+", db_index=False)
    domain = models.ForeignKey(Domain, models.CASCADE, related_name="+")
    reference = models.TextField()
    recorded_at = models.DateTimeField(default=timezone.now)
    cancelled = models.BooleanField(default=False)
    # The seller was the buyer. It is kept so that the marketplace is not asked about it again.
    is_purchase = models.BooleanField(default=False, db_default=False)

    class Meta:
        default_permissions = ()
        constraints = (models.UniqueConstraint(fields=["marketplace", "reference"], name="sale_counts_once"),)

    def __str__(self) -> str:
        return f"{self.domain} at {self.marketplace}"
