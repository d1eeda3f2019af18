from django.db import models

from catalog.models.domain import Domain
from core.money import Money


class Interest(models.Model):
    """The totals by which Domains sorts, apart from the name's row so that counting never waits for a sale.

    A trigger gives each name its row. So one index serves the whole list, unvisited names included.
    """

    # A trigger also deletes these rows, and those below, with their name.
    domain = models.OneToOneField(
        Domain, models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="interest"
    )
    visits = models.BigIntegerField(db_default=0)  # the sum of its `DailyVisits`
    offers = models.BigIntegerField(db_default=0)
    best_offer_minor = models.BigIntegerField(db_default=0)
    best_offer_currency = models.TextField(db_default="")

    class Meta:
        default_permissions = ()
        indexes = (
            models.Index(name="interest_by_visits", fields=["visits", "domain"]),
            models.Index(name="interest_by_offers", fields=["offers", "domain"]),
            models.Index(
                name="interest_by_best_offer", fields=["best_offer_currency", "best_offer_minor", "domain"]
            ),
        )

    def __str__(self) -> str:
        return f"{self.visits} visits"

    @property
    def best_offer(self) -> Money | None:
        return Money(self.best_offer_minor, self.best_offer_currency) if self.best_offer_minor else None


class DailyVisits(models.Model):
    domain = models.ForeignKey(
        Domain, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+"
    )
    day = models.DateField()
    visits = models.BigIntegerField()

    class Meta:
        default_permissions = ()
        constraints = (models.UniqueConstraint(name="one_count_a_day", fields=["domain", "day"]),)

    def __str__(self) -> str:
        return f"{self.day}: {self.visits}"
