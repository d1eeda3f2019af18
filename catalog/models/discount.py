from datetime import datetime
from typing import Any

from django.core.validators import RegexValidator
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Upper
from django.utils.translation import gettext

from core.money import CURRENCIES, Money


class DiscountError(ValueError):
    """The code does not apply. The message is written for the buyer."""


class DiscountCode(models.Model):
    """Uses are not counted here: a use is an order that holds its name, counted under this row's lock."""

    code = models.CharField(
        "code",
        max_length=40,
        unique=True,
        validators=[RegexValidator(r"\A[A-Za-z0-9_-]+\Z", "Use Latin letters, digits, - and _.")],
    )
    percent_off = models.PositiveSmallIntegerField("percent off", null=True, blank=True)
    amount_off_minor = models.BigIntegerField("amount off in minor units", null=True, blank=True)
    currency = models.CharField("currency", max_length=3, blank=True)
    starts_at = models.DateTimeField("starts", null=True, blank=True)
    ends_at = models.DateTimeField("ends", null=True, blank=True)
    max_uses = models.PositiveIntegerField(
        "use limit", null=True, blank=True, help_text="Leave empty for no limit."
    )
    active = models.BooleanField("active", default=True)

    class Meta:
        verbose_name = "discount code"
        verbose_name_plural = "discount codes"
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
                violation_error_message="The end must come after the start.",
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
        if self.currency not in ("", price.currency):
            raise DiscountError(gettext("This discount code is for prices in %s.") % self.currency)
        off = self.amount_off or Money(price.minor * (self.percent_off or 0) // 100, price.currency)
        if price.minor - off.minor < CURRENCIES[price.currency].minimum_minor:
            raise DiscountError(gettext("This discount code is for names with a higher price."))
        return off
