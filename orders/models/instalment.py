import pgtrigger
from django.db import models
from django.db.models import F, Q

from core.money import Money
from orders.models.order import Order


class Instalment(models.Model):
    """One line of an order's sealed schedule. Whether it is paid follows from the payments."""

    order = models.ForeignKey(Order, models.PROTECT, related_name="instalments", db_index=False)
    number = models.PositiveSmallIntegerField()
    due_at = models.DateTimeField()
    # The markup and the tax are parts of the amount.
    amount_minor = models.BigIntegerField()
    markup_minor = models.BigIntegerField(default=0)
    tax_minor = models.BigIntegerField(default=0)

    class Meta:
        default_permissions = ()
        ordering = ("number",)
        constraints = (
            models.UniqueConstraint(fields=["order", "number"], name="one_instalment_per_number"),
            models.CheckConstraint(
                condition=Q(number__gt=0, amount_minor__gt=0)
                & Q(markup_minor__range=(0, F("amount_minor")), tax_minor__range=(0, F("amount_minor"))),
                name="instalment_holds_its_parts",
            ),
        )
        triggers = (
            pgtrigger.Protect(name="schedule_is_final", operation=pgtrigger.Update | pgtrigger.Delete),
        )

    def __str__(self) -> str:
        return f"{self.order}/{self.number}"

    @property
    def amount(self) -> Money:
        return Money(self.amount_minor, self.order.currency)
