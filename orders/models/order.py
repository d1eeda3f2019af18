import secrets
from typing import ClassVar, Self

import pgtrigger
from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from catalog.models import DiscountCode, Domain
from core.erasable import only_erasable
from core.money import Money
from core.snapshot import OneMomentQuerySet
from orders.models.private_link import PrivateLink
from orders.models.state_machine import OrderStateMachine
from orders.states import CLOSED, PaymentStatus, State, TransferStatus

SEAL = [
    "number",
    "buyer",
    "domain",
    "domain_name",
    "list_price_minor",
    "discount",
    "discount_code",
    "discount_minor",
    "markup_minor",
    "tax_minor",
    "tax_included",
    "amount_minor",
    "instalment_count",
    "payment_method",
    "wire_details",
    "currency",
    "livemode",
    "terms",
    "private_link",
    "idempotency_key",
    "request_hash",
    "created_at",
]
_SUBTOTAL = F("list_price_minor") - F("discount_minor") + F("markup_minor")


def new_number() -> str:
    """60 random bits, in an alphabet that survives being read out over the phone."""
    letters = "".join(secrets.choice("0123456789ABCDEFGHJKMNPQRSTVWXYZ") for _ in range(12))
    return f"DS-{letters[:4]}-{letters[4:8]}-{letters[8:]}"


class PaymentMethod(models.TextChoices):
    # With whatever else the seller lets Checkout offer.
    CARD = "card", _("Card")
    BANK_TRANSFER = "bank_transfer", _("Bank transfer")
    WIRE = "wire", _("Wire to the seller's account")


class Terms(models.Model):
    """The shop's terms, word for word as a buyer accepted them."""

    digest = models.TextField(primary_key=True)
    text = models.TextField()

    class Meta:
        triggers = (pgtrigger.Protect(name="terms_are_final", operation=pgtrigger.Update | pgtrigger.Delete),)

    def __str__(self) -> str:
        return self.digest


class Order(OrderStateMachine):
    # The seal: a trigger refuses any change to these.
    number = models.TextField(unique=True, default=new_number)
    buyer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="orders", db_index=False)
    domain = models.ForeignKey(Domain, models.PROTECT, related_name="orders")
    domain_name = models.TextField()
    list_price_minor = models.BigIntegerField()
    discount = models.ForeignKey(DiscountCode, models.PROTECT, null=True, related_name="orders")
    discount_code = models.TextField(default="")
    discount_minor = models.BigIntegerField(default=0)
    markup_minor = models.BigIntegerField(default=0, db_default=0)
    tax_minor = models.BigIntegerField(default=0, db_default=0)
    # The tax is a part of the list price, and not an addition to it.
    tax_included = models.BooleanField(default=False, db_default=False)
    # All that the buyer pays, over all instalments.
    amount_minor = models.BigIntegerField()
    instalment_count = models.PositiveSmallIntegerField(default=1, db_default=1)
    payment_method = models.TextField(
        choices=PaymentMethod.choices, default=PaymentMethod.CARD, db_default=PaymentMethod.CARD
    )
    # The seller's account, as the buyer of an order by wire was shown it.
    wire_details = models.TextField(default="", db_default="")
    currency = models.CharField(max_length=3)
    livemode = models.BooleanField()
    terms = models.ForeignKey(Terms, models.PROTECT, related_name="+", db_index=False)
    private_link = models.ForeignKey(PrivateLink, models.PROTECT, null=True, related_name="orders")
    idempotency_key = models.TextField()
    request_hash = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    # Personal data: it can be erased, but not rewritten.
    buyer_email = models.EmailField()
    buyer_ip = models.GenericIPAddressField(null=True, blank=True)

    language = models.TextField(default="en", db_default="en")
    payment_status = models.TextField(choices=PaymentStatus.choices, default=PaymentStatus.UNPAID)
    transfer_status = models.TextField(choices=TransferStatus.choices, default=TransferStatus.NOT_STARTED)

    objects: ClassVar[models.Manager[Self]] = OneMomentQuerySet.as_manager()

    class Meta:
        default_permissions = ("view",)
        constraints = (
            models.UniqueConstraint(
                fields=["domain"], condition=Q(holds_name=True), name="one_hold_per_name"
            ),
            models.UniqueConstraint(fields=["buyer", "idempotency_key"], name="one_order_per_key"),
            models.CheckConstraint(
                condition=Q(amount_minor__gt=0, instalment_count__gt=0)
                & Q(discount_minor__gte=0, markup_minor__gte=0, tax_minor__gte=0)
                & (
                    Q(tax_included=True, amount_minor=_SUBTOTAL)
                    | Q(tax_included=False, amount_minor=_SUBTOTAL + F("tax_minor"))
                ),
                name="order_adds_up",
            ),
            models.CheckConstraint(condition=Q(state__in=State.values), name="order_state_is_known"),
            models.CheckConstraint(
                condition=Q(holds_name=True) | Q(state__in=[*CLOSED, State.NEEDS_REVIEW]),
                name="live_order_holds_name",
            ),
            models.CheckConstraint(
                condition=Q(paid_at__isnull=False)
                | ~Q(state__in=[State.PAYMENT_CONFIRMED, State.AWAITING_FULFILLMENT]),
                name="no_hand_over_unpaid",
            ),
            models.CheckConstraint(
                condition=Q(state=State.FULFILLED, fulfilled_at__isnull=False, cleared_at__isnull=False)
                | (~Q(state=State.FULFILLED) & Q(fulfilled_at=None)),
                name="fulfilled_after_gate",
            ),
        )
        indexes = (
            models.Index(fields=["state", "id"], name="order_by_state"),
            models.Index(fields=["buyer_email"], name="order_by_email"),
            models.Index(fields=["id"], name="leases", condition=Q(instalment_count__gt=1)),
            models.Index(fields=["created_at"], name="order_by_time"),
            models.Index(
                fields=["domain"], condition=Q(holds_name=True, fulfilled_at=None), name="order_under_way"
            ),
        )
        triggers = (
            pgtrigger.ReadOnly(name="seal_is_final", fields=SEAL),
            only_erasable("buyer_is_only_erased", "buyer_email", "buyer_ip"),
            pgtrigger.Protect(name="orders_are_kept", operation=pgtrigger.Delete),
            pgtrigger.Protect(
                name="fulfilled_is_final",
                operation=pgtrigger.Update,
                condition=pgtrigger.Q(old__state="fulfilled") & ~pgtrigger.Q(new__state="fulfilled"),
            ),
        )

    def __str__(self) -> str:
        return self.number

    @property
    def amount(self) -> Money:
        return Money(self.amount_minor, self.currency)

    @property
    def list_price(self) -> Money:
        return Money(self.list_price_minor, self.currency)

    @property
    def tax(self) -> Money:
        return Money(self.tax_minor, self.currency)

    @property
    def reduction(self) -> Money:
        return Money(self.discount_minor, self.currency)

    @property
    def markup(self) -> Money:
        return Money(self.markup_minor, self.currency)

    @property
    def is_lease(self) -> bool:
        return self.instalment_count > 1

    @property
    def instalment_numbers(self) -> range:
        return range(1, self.instalment_count + 1)

    def price_of(self, numbers: range) -> Money:
        """What these instalments come to. For all of them that is the total, which takes no query."""
        if numbers == self.instalment_numbers:
            return self.amount
        chosen = (each.amount_minor for each in self.instalments.all() if each.number in numbers)
        return Money(sum(chosen), self.currency)

    @property
    def url(self) -> str:
        return f"{settings.SITE_URL}/orders/{self.number}/"
