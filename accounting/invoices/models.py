from decimal import Decimal

import pgtrigger
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.erasable import only_erasable
from core.money import CURRENCIES, Money
from orders.models import Order
from payments.models import Payment, Refund

_PERSONAL = ("buyer_name", "buyer_address")
_FINAL = [
    "number",
    "series",
    "position",
    "kind",
    "occasion",
    "order",
    "payment",
    "refund",
    "corrects",
    "issued_at",
    "issued_on",
    "paid_on",
    "net_minor",
    "tax_minor",
    "total_minor",
    "currency",
    "home_tax_minor",
    "home_currency",
    "exchange_rate",
    "rate_day",
    "rate_source",
]


class Invoice(models.Model):
    """An invoice or a credit note. The amounts of both are positive, and `sign` says which way they count.

    The seller, the buyer's country and VAT id, and the tax's rate and reason are in `order.sealed_billing`.
    """

    PERSONAL = _PERSONAL

    class Kind(models.TextChoices):
        INVOICE = "invoice", _("Invoice")
        CREDIT_NOTE = "credit_note", _("Credit note")

    class Occasion(models.TextChoices):
        PAYMENT = "payment", "Payment"
        REFUND = "refund", "Refund"
        # An invoice that takes back the credit note of a refund.
        REFUND_FAILED = "refund_failed", "Refund failed"
        # A credit note for a payment that is no longer a purchase, such as a wire recorded by mistake.
        PAYMENT_UNDONE = "payment_undone", "Payment no longer counts"
        ACCEPTED_AGAIN = "accepted_again", "Payment counts again"
        # A credit note and an invoice of the same amounts.
        NEW_ADDRESS = "new_address", "Name or address corrected"

    number = models.TextField(unique=True)
    series = models.TextField()
    position = models.PositiveIntegerField()
    kind = models.TextField(choices=Kind.choices)
    occasion = models.TextField(choices=Occasion.choices)
    order = models.ForeignKey(Order, models.PROTECT, related_name="invoices")
    payment = models.ForeignKey(Payment, models.PROTECT, related_name="invoices")
    refund = models.ForeignKey(Refund, models.PROTECT, null=True, related_name="invoices", db_index=False)
    corrects = models.ForeignKey("self", models.PROTECT, null=True, related_name="+", db_index=False)
    issued_at = models.DateTimeField(default=timezone.now)
    # Days in the shop's time zone, as they are printed.
    issued_on = models.DateField(db_index=True)
    paid_on = models.DateField()

    net_minor = models.BigIntegerField()
    tax_minor = models.BigIntegerField()
    total_minor = models.BigIntegerField()
    currency = models.CharField(max_length=3)
    # The tax in the seller's own currency. These are empty unless there is tax and the currencies differ.
    home_tax_minor = models.BigIntegerField(null=True)
    home_currency = models.CharField(max_length=3, default="")
    # What one unit of `currency` is worth in `home_currency`.
    exchange_rate = models.DecimalField(max_digits=20, decimal_places=10, null=True)
    rate_day = models.DateField(null=True)
    # Empty for the European Central Bank.
    rate_source = models.TextField(default="")

    buyer_name = models.TextField()
    buyer_address = models.TextField()

    class Meta:
        default_permissions = ("view",)
        ordering = ("id",)
        constraints = (
            models.UniqueConstraint(fields=["series", "position"], name="one_invoice_per_position"),
            models.UniqueConstraint(
                fields=["payment"], condition=Q(occasion="payment"), name="one_invoice_per_payment"
            ),
            models.UniqueConstraint(fields=["refund", "occasion"], name="one_credit_note_per_refund"),
            models.CheckConstraint(
                condition=Q(net_minor__gte=0, tax_minor__gte=0, total_minor__gt=0)
                & Q(total_minor=F("net_minor") + F("tax_minor")),
                name="invoice_adds_up",
            ),
        )
        triggers = (
            pgtrigger.ReadOnly(name="invoice_is_final", fields=_FINAL),
            only_erasable("invoice_is_only_erased", *_PERSONAL),
            pgtrigger.Protect(name="invoices_are_kept", operation=pgtrigger.Delete),
        )

    def __str__(self) -> str:
        return self.number

    @property
    def sign(self) -> int:
        return 1 if self.kind == self.Kind.INVOICE else -1

    @property
    def net(self) -> Money:
        return Money(self.net_minor, self.currency)

    @property
    def tax(self) -> Money:
        return Money(self.tax_minor, self.currency)

    @property
    def total(self) -> Money:
        return Money(self.total_minor, self.currency)

    @property
    def home_tax(self) -> Money | None:
        return None if self.home_tax_minor is None else Money(self.home_tax_minor, self.home_currency)

    @property
    def file_name(self) -> str:
        return f"{self.number}.pdf"


class InvoicePdf(models.Model):
    """Kept as it was first made, so that no later translation or layout changes it."""

    invoice = models.OneToOneField(Invoice, models.PROTECT, primary_key=True, related_name="+")
    content = models.BinaryField()

    class Meta:
        default_permissions = ()
        triggers = (pgtrigger.Protect(name="pdf_is_final", operation=pgtrigger.Update),)

    def __str__(self) -> str:
        return str(self.invoice)


class SeriesMark(models.Model):
    """Made by each restore. The latest is a part of every number from then on."""

    mark = models.TextField(unique=True)
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.mark


def _currencies() -> list[tuple[str, str]]:
    return [(code, code) for code in CURRENCIES]


class ExchangeRate(models.Model):
    """An owner's word for a day on which the European Central Bank's rate is missing or will not do."""

    day = models.DateField("day of the payment")
    currency = models.CharField("currency of the sale", max_length=3, choices=_currencies)
    rate = models.DecimalField(
        max_digits=20,
        decimal_places=10,
        validators=[MinValueValidator(Decimal("1e-10"))],
        help_text="What one unit of that currency was worth in your own.",
    )
    source = models.CharField(max_length=100, help_text="Who published it. The invoice names them.")

    class Meta:
        default_permissions = ()
        constraints = (models.UniqueConstraint(fields=["day", "currency"], name="one_rate_per_day"),)

    def __str__(self) -> str:
        return f"{self.currency} on {self.day}"
