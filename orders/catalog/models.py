import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Self

from django.conf import settings
from django.contrib.postgres.indexes import GinIndex
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.db.models import F, Q
from django.db.models.expressions import RawSQL
from django.db.models.functions import Upper
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from orders import vault
from orders.catalog.names import MAX_LENGTH, InvalidName, moves_at_once, parse_name
from orders.money import CURRENCIES, Money

MAX_DESCRIPTION = 5000
MAX_REGISTRAR = 200
# How the status note of a name begins that only a test card has bought.
REHEARSED = "Sold in test mode"

# Names written in more than ASCII. A search must state this condition to use their index.
INTERNATIONAL = ~Q(name=F("display_name"))


class RegistrarAccount(models.Model):
    """The seller's account at a registrar that the shop can reach by API."""

    name = models.SlugField(_("name"), unique=True)
    registrar = models.CharField(_("registrar"), max_length=40)
    live = models.BooleanField(_("live"), default=False)
    encrypted_credentials = models.TextField(blank=True, editable=False)
    synced_at = models.DateTimeField(_("last synced"), null=True, blank=True)
    sync_error = models.TextField(_("sync error"), blank=True)

    class Meta:
        ordering = ("name",)
        verbose_name = _("registrar account")
        verbose_name_plural = _("registrar accounts")

    def __str__(self) -> str:
        return self.name

    @property
    def credentials(self) -> dict[str, str]:
        if not self.encrypted_credentials:
            return {}
        return dict(json.loads(vault.decrypt(self.encrypted_credentials)))

    @credentials.setter
    def credentials(self, values: dict[str, str]) -> None:
        self.encrypted_credentials = vault.encrypt(json.dumps(values))


class DomainQuerySet(models.QuerySet["Domain"]):
    def named(self, names: Iterable[str]) -> Self:
        """These A-labels. They travel as one parameter, which is far quicker than thousands."""
        return self.filter(name__in=RawSQL("SELECT unnest(string_to_array(%s, ' '))", [" ".join(names)]))

    def held(self) -> Self:
        """Those that an order holds: reserved, being handed over, or sold by this shop."""
        return self.filter(orders__holds_name=True)

    def handed_over(self) -> Self:
        return self.filter(orders__fulfilled_at__isnull=False)

    def disposable(self) -> Self:
        """A sold or withheld name stays, since its row is what stops a later import from listing it."""
        return self.filter(status__in=Domain.ON_OFFER, orders=None, enquiries=None, private_links=None)

    def locked(self) -> Self:
        return self.select_for_update(no_key=True, of=["self"]).order_by("name")


class Domain(models.Model):
    """A name in the seller's portfolio. Whether an order holds it is recorded on the order."""

    class Status(models.TextChoices):
        LISTED = "listed", _("Listed")
        UNLISTED = "unlisted", _("Unlisted")
        WITHHELD = "withheld", _("Withheld")  # taken off sale by the shop itself; status_note says why
        SOLD = "sold", _("Sold")

    ON_OFFER = (Status.LISTED, Status.UNLISTED)  # an unlisted name can be sold by private link

    # Byte order is the same on every server, and lets one index serve both sorting and prefixes.
    name = models.CharField(_("name"), max_length=MAX_LENGTH, db_collation="C")
    display_name = models.CharField(_("shown as"), max_length=MAX_LENGTH, editable=False)
    ending = models.CharField(_("ending"), max_length=MAX_LENGTH, db_collation="C", editable=False)
    length = models.PositiveSmallIntegerField(_("length"), editable=False)
    price_minor = models.BigIntegerField(_("price in minor units"), null=True, blank=True)
    currency = models.CharField(_("currency"), max_length=3, db_collation="C", blank=True)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.LISTED)
    status_note = models.TextField(_("status note"), blank=True, max_length=MAX_DESCRIPTION)
    # The seller's wish while the name is withheld or sold: if it comes back, it comes back unlisted.
    hidden = models.BooleanField(_("stays unlisted"), db_default=False, default=False, editable=False)
    description = models.TextField(_("description"), blank=True, max_length=MAX_DESCRIPTION)
    account = models.ForeignKey(
        RegistrarAccount,
        on_delete=models.PROTECT,
        null=True,
        blank=True,
        related_name="domains",
        verbose_name=_("registrar account"),
        help_text=_("The nightly sync fills this in. With none, staff hand the name over."),
    )
    registrar = models.CharField(
        _("registrar"),
        max_length=MAX_REGISTRAR,
        blank=True,
        help_text=_("Where a name delivered manually is held."),
    )
    expires_on = models.DateField(_("expires on"), null=True, blank=True)
    transfer_locked_until = models.DateField(_("transfer locked until"), null=True, blank=True)
    created_at = models.DateTimeField(_("added"), default=timezone.now, editable=False)

    objects = DomainQuerySet.as_manager()

    class Meta:
        verbose_name = _("domain")
        verbose_name_plural = _("domains")
        constraints = (
            models.UniqueConstraint(fields=["name"], name="domain_name_unique"),
            models.CheckConstraint(
                name="domain_name_is_a_label", condition=Q(name__regex=r"^[a-z0-9-]+\.[a-z0-9.-]+$")
            ),
            models.CheckConstraint(
                name="domain_status_known", condition=Q(status__in=["listed", "unlisted", "withheld", "sold"])
            ),
            models.CheckConstraint(
                name="domain_price_whole_or_absent",
                condition=Q(price_minor__isnull=True, currency="")
                | Q(price_minor__isnull=False, price_minor__gt=0, currency__regex=r"^[A-Z]{3}$"),
            ),
        )
        indexes = (
            GinIndex(name="domain_trigrams", fields=["display_name"], opclasses=["gin_trgm_ops"]),
            models.Index(name="domain_international", fields=["status"], condition=INTERNATIONAL),
            models.Index(name="domain_by_ending", fields=["status", "ending", "name"]),
            models.Index(name="domain_by_length", fields=["length", "name"]),
            models.Index(
                name="domain_by_expiry", fields=["expires_on"], condition=Q(expires_on__isnull=False)
            ),
            # Descending currency puts the unpriced names last, whichever way the prices run.
            models.Index(name="domain_cheapest", fields=["status", "-currency", "price_minor", "name"]),
            models.Index(name="domain_dearest", fields=["status", "-currency", "-price_minor", "name"]),
        )

    def __str__(self) -> str:
        return self.display_name or self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding:
            self.name, self.display_name, self.ending, self.length = parse_name(
                self.name, allow_reserved=True
            )
        if self.price_minor is None:
            self.currency = ""
        super().save(*args, **kwargs)

    def clean(self) -> None:
        if self._state.adding and self.name:
            try:
                self.name = parse_name(self.name, allow_reserved=not settings.LIVE).ascii
            except InvalidName as error:
                raise ValidationError({"name": str(error)}) from error

    @property
    def price(self) -> Money | None:
        """None means price on request."""
        return None if self.price_minor is None else Money(self.price_minor, self.currency)

    @property
    def moves_at_once(self) -> bool:
        return moves_at_once(self.ending)


class DiscountError(ValueError):
    """The code does not apply. The message is written for the buyer."""


class DiscountCode(models.Model):
    """Uses are not counted here: a use is an order that holds its name, counted under this row's lock."""

    code = models.CharField(
        _("code"),
        max_length=40,
        unique=True,
        validators=[RegexValidator(r"\A[A-Za-z0-9_-]+\Z", _("Use Latin letters, digits, - and _."))],
    )
    percent_off = models.PositiveSmallIntegerField(_("percent off"), null=True, blank=True)
    amount_off_minor = models.BigIntegerField(_("amount off in minor units"), null=True, blank=True)
    currency = models.CharField(_("currency"), max_length=3, blank=True)
    starts_at = models.DateTimeField(_("starts"), null=True, blank=True)
    ends_at = models.DateTimeField(_("ends"), null=True, blank=True)
    max_uses = models.PositiveIntegerField(
        _("use limit"), null=True, blank=True, help_text=_("Leave empty for no limit.")
    )
    active = models.BooleanField(_("active"), default=True)

    class Meta:
        verbose_name = _("discount code")
        verbose_name_plural = _("discount codes")
        constraints = (
            models.CheckConstraint(name="discount_code_upper_case", condition=Q(code=Upper("code"))),
            models.CheckConstraint(
                name="discount_percent_or_amount",
                condition=Q(percent_off__isnull=False, percent_off__range=(1, 99), amount_off_minor=None)
                | Q(
                    percent_off=None,
                    amount_off_minor__isnull=False,
                    amount_off_minor__gt=0,
                    currency__regex=r"^[A-Z]{3}$",
                ),
            ),
            models.CheckConstraint(
                name="discount_ends_after_start",
                condition=Q(starts_at=None) | Q(ends_at=None) | Q(ends_at__gt=F("starts_at")),
                violation_error_message=_("The end must come after the start."),
            ),
        )

    def __str__(self) -> str:
        return self.code

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.clean()
        super().save(*args, **kwargs)

    def clean(self) -> None:
        self.code = self.code.strip().upper()

    @property
    def amount_off(self) -> Money | None:
        return None if self.amount_off_minor is None else Money(self.amount_off_minor, self.currency)

    def reduction(self, price: Money, now: datetime) -> Money:
        """How much comes off this price. A percentage is rounded down to a whole minor unit."""
        if not self.active:
            raise DiscountError(gettext("This discount code is no longer valid."))
        if self.starts_at and now < self.starts_at:
            raise DiscountError(gettext("This discount code is not valid yet."))
        if self.ends_at and now >= self.ends_at:
            raise DiscountError(gettext("This discount code has expired."))
        off = self.amount_off or Money(price.minor * (self.percent_off or 0) // 100, price.currency)
        if off.currency != price.currency:
            raise DiscountError(gettext("This discount code is for prices in %s.") % off.currency)
        if price.minor - off.minor < CURRENCIES[price.currency].minimum_minor:
            raise DiscountError(gettext("This discount code is for names with a higher price."))
        return off


class Upload(models.Model):
    """A previewed import, kept in the database so that any web host can confirm it.

    It holds the planned changes only. The file, with whatever else its columns held, is never stored.
    """

    file_name = models.CharField(max_length=255)
    uploaded_by = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    plan = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.file_name
