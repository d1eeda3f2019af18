import pgtrigger
from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from catalog.models import Domain
from core.erasable import only_erasable
from core.money import Money
from orders.models import PrivateLink

MAX_MESSAGE, MAX_NAME, MAX_PHONE = 2000, 100, 40


class OfferStatus(models.TextChoices):
    OPEN = "open", _("Waiting for the seller")
    COUNTERED = "countered", _("Waiting for your answer")
    ACCEPTED = "accepted", _("Price agreed")
    BOUGHT = "bought", pgettext_lazy("offer", "Bought")
    DECLINED = "declined", pgettext_lazy("offer", "Declined")
    WITHDRAWN = "withdrawn", pgettext_lazy("offer", "Withdrawn")
    EXPIRED = "expired", pgettext_lazy("offer", "Expired")
    LOST = "lost", _("No longer for sale")


LIVE = (OfferStatus.OPEN, OfferStatus.COUNTERED, OfferStatus.ACCEPTED)


class Party(models.TextChoices):
    BUYER = "buyer"
    SELLER = "seller"
    SHOP = "shop"


class MoveKind(models.TextChoices):
    OFFER = "offer"
    ACCEPT = "accept"
    DECLINE = "decline"
    MESSAGE = "message"
    # The rest are the shop's alone.
    EXPIRED = "expired"
    BOUGHT = "bought"
    LOST = "lost"
    RESERVED_FOR_ANOTHER = "reserved_for_another"
    RESERVATION_ENDED = "reservation_ended"


class OfferQuerySet(models.QuerySet["Offer"]):
    def live(self) -> "OfferQuerySet":
        return self.filter(status__in=LIVE)

    def reserving(self) -> "OfferQuerySet":
        return self.filter(holds_name=True)


class Offer(models.Model):
    """One buyer's negotiation for one name, as its moves have left it. It changes under the name's lock."""

    domain = models.ForeignKey(Domain, models.PROTECT, related_name="negotiations")
    buyer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="offers")
    language = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    # Personal data. Limits count the mailbox.
    mailbox = models.TextField(db_index=True)
    buyer_name = models.TextField(default="")
    company = models.TextField(default="")
    phone = models.TextField(default="")

    status = models.TextField(choices=OfferStatus.choices, default=OfferStatus.OPEN)
    version = models.PositiveIntegerField(default=0)
    # The last amount that either side named.
    amount_minor = models.BigIntegerField()
    currency = models.CharField(max_length=3)
    expires_at = models.DateTimeField()
    # Set while the seller owes the buyer an answer.
    waiting_since = models.DateTimeField(null=True)
    agreed_price = models.OneToOneField(PrivateLink, models.PROTECT, null=True, related_name="offer")
    holds_name = models.BooleanField(default=False)

    objects = OfferQuerySet.as_manager()

    class Meta:
        default_permissions = ("view",)
        permissions = (("answer_offers", "Can accept, counter and decline offers"),)
        constraints = (
            models.UniqueConstraint(
                fields=["domain"], condition=Q(holds_name=True), name="one_reserving_offer_per_name"
            ),
            models.UniqueConstraint(
                fields=["domain", "buyer"], condition=Q(status__in=LIVE), name="one_live_offer_per_buyer"
            ),
            models.CheckConstraint(condition=Q(amount_minor__gt=0), name="offer_has_amount"),
            models.CheckConstraint(
                condition=Q(status=OfferStatus.ACCEPTED, agreed_price__isnull=False)
                | ~Q(status=OfferStatus.ACCEPTED) & Q(holds_name=False),
                name="only_agreed_price_reserves",
            ),
        )
        indexes = (models.Index(fields=["waiting_since", "-id"], name="offer_inbox"),)

    def __str__(self) -> str:
        return f"Offer {self.pk}"

    @property
    def amount(self) -> Money:
        return Money(self.amount_minor, self.currency)

    @property
    def is_live(self) -> bool:
        return self.status in LIVE

    @property
    def is_overdue(self) -> bool:
        """Its time is up, whether or not its job has ended it yet."""
        return self.expires_at <= timezone.now()

    @property
    def url(self) -> str:
        return settings.SITE_URL + reverse("negotiation", args=[self.pk])


class Move(models.Model):
    offer = models.ForeignKey(Offer, models.PROTECT, related_name="moves")
    kind = models.TextField(choices=MoveKind.choices)
    by = models.TextField(choices=Party.choices)
    staff = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    # The amount that stood after it.
    amount_minor = models.BigIntegerField()
    message = models.TextField(default="")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        ordering = ("pk",)
        triggers = (
            pgtrigger.ReadOnly(name="move_is_final", exclude=["message"]),
            only_erasable("message_is_only_erased", "message"),
            pgtrigger.Protect(name="moves_are_kept", operation=pgtrigger.Delete),
        )

    def __str__(self) -> str:
        return f"{self.by}: {self.kind}"

    @property
    def amount(self) -> Money:
        return Money(self.amount_minor, self.offer.currency)
