from collections.abc import Iterable
from typing import Any, Self

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.search import SearchVectorField
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Case, Exists, F, OuterRef, Q, Subquery, Value, When
from django.db.models.expressions import RawSQL
from django.db.models.functions import Coalesce
from django.utils import timezone

from catalog.accents import folded, words_of
from catalog.claims import Claims, sales
from catalog.models.account import RegistrarAccount
from catalog.models.domain_indexes import INDEXES, INTERNATIONAL
from catalog.models.domain_rules import CONSTRAINTS, TRIGGERS
from catalog.names import MAX_LENGTH, InvalidName, moves_at_once, parse_name
from core import locks
from core.money import Money
from seller.lease_terms import longest_term

MAX_DESCRIPTION = 5000
MAX_REGISTRAR = 200
MAX_CATEGORY = 50


class Hold(models.TextChoices):
    RESERVED = "reserved", "Reserved"
    PAID = "paid", "Paid for"


class StatusReason(models.TextChoices):
    """Why a name is withheld or sold."""

    NOT_IN_ACCOUNT = "not_in_account", "The registrar account does not hold it"
    FROZEN = "frozen", "The registrar cannot move it: it has expired or is on hold"
    EXPIRING = "expiring", "It has expired or is about to. Renew it to put it back on sale"
    CHANGED_REGISTRAR = "changed_registrar", "The registry shows that it has moved to another registrar"
    DROPPED = "dropped", "The registry shows that it dropped and was registered again"
    HAND_OVER_FAILED = "hand_over_failed", "A hand-over found it gone, expired or frozen"
    UNKNOWN_PAYMENT = "unknown_payment", "A payment that has no order is for this name"
    RESTORED = "restored", "It may have been sold after the backup was taken"
    BY_STAFF = "by_staff", "Withheld by staff"
    SOLD_HERE = "sold_here", "Handed over by this shop"
    SOLD_IN_TEST = "sold_in_test", "Bought with a test card"
    SOLD_ELSEWHERE = "sold_elsewhere", "Sold elsewhere"


def _minor_units(label: str) -> "models.BigIntegerField[int | None, int | None]":
    return models.BigIntegerField(label, null=True, blank=True)


def _code(label: str) -> "models.CharField[str, str]":
    return models.CharField(label, max_length=3, blank=True, default="", db_default="")


def money_or_none(minor: int | None, currency: str) -> Money | None:
    return None if minor is None else Money(minor, currency)


def _claimed_by(claims: Claims) -> Exists:
    return Exists(claims.filter(domain=OuterRef("pk")))


class DomainQuerySet(models.QuerySet["Domain"]):
    def named(self, names: Iterable[str]) -> Self:
        """These A-labels. They travel as one parameter, which is far quicker than thousands."""
        return self.filter(name__in=RawSQL("SELECT unnest(string_to_array(%s, ' '))", [" ".join(names)]))

    def held(self) -> Self:
        return self.filter(_claimed_by(sales().holding()) | _claimed_by(sales().promised()))

    def paid_for(self) -> Self:
        return self.filter(_claimed_by(sales().paid()))

    def with_hold(self) -> Self:
        """Adds `hold`: "reserved" or "paid" while an unfinished order or an offer holds the name, or None."""
        hold = Case(When(is_paid=True, then=Value(Hold.PAID.value)), default=Value(Hold.RESERVED.value))
        # Not EXISTS, for which PostgreSQL may read every order to draw one page.
        by_order = sales().under_way().filter(domain=OuterRef("pk")).values(hold=hold)
        by_offer = sales().promised().filter(domain=OuterRef("pk")).values(hold=Value(Hold.RESERVED.value))
        return self.annotate(hold=Coalesce(Subquery(by_order), Subquery(by_offer)))

    def protected(self) -> Self:
        """Those on offer whose code the shop cannot fetch until the seller acts at the registrar."""
        return self.filter(transfer_protected=True, account__isnull=False, status__in=Domain.ON_OFFER)

    def handed_over(self) -> Self:
        return self.filter(_claimed_by(sales().handed_over()))

    def disposable(self) -> Self:
        """Those that nothing refers to. A sold or withheld name stays: its row stops an import listing it."""
        unused = self.filter(status__in=Domain.ON_OFFER)
        for relation in Domain._meta.related_objects:
            if relation.name != "changes" and relation.on_delete is not models.DO_NOTHING:
                users = relation.field.model._base_manager.filter(**{relation.field.name: OuterRef("pk")})
                unused = unused.exclude(Exists(users))
        return unused

    def locked(self) -> Self:
        return locks.locked(self).order_by("name")


class Domain(models.Model):
    """A name in the seller's portfolio. Whether an order holds it is recorded on the order."""

    class Status(models.TextChoices):
        LISTED = "listed", "Listed"
        UNLISTED = "unlisted", "Unlisted"
        WITHHELD = "withheld", "Withheld"
        SOLD = "sold", "Sold"

    ON_OFFER = (Status.LISTED, Status.UNLISTED)  # an unlisted name can be sold by private link

    # Byte order is the same on every server, and lets one index serve both sorting and prefixes.
    name = models.CharField("name", max_length=MAX_LENGTH, db_collation="C")
    display_name = models.CharField("shown as", max_length=MAX_LENGTH, editable=False)
    ending = models.CharField("ending", max_length=MAX_LENGTH, db_collation="C", editable=False)
    length = models.PositiveSmallIntegerField("length", editable=False)
    price_minor = models.BigIntegerField("price in minor units", null=True, blank=True)
    currency = models.CharField("currency", max_length=3, db_collation="C", blank=True)
    status = models.CharField("status", max_length=10, choices=Status, default=Status.LISTED)
    status_reason = models.TextField("why", choices=StatusReason, default="", db_default="", editable=False)
    status_note = models.TextField("status note", blank=True, max_length=MAX_DESCRIPTION)
    # The seller's wish while the name is withheld or sold: if it comes back, it comes back unlisted.
    hidden = models.BooleanField("stays unlisted", db_default=False, default=False, editable=False)
    description = models.TextField("description", blank=True, max_length=MAX_DESCRIPTION)
    featured = models.BooleanField("featured", default=False, db_default=False)
    categories = ArrayField(
        models.TextField(), verbose_name="categories", blank=True, default=list, db_default=[]
    )
    min_offer_minor = _minor_units("minimum offer")
    floor_minor = _minor_units("floor")
    # Of those two. It is the price's, if there is a price.
    offer_currency = _code("currency of offers")
    # None follows the shop's setting.
    max_lease_months = models.PositiveSmallIntegerField(
        "longest lease, in months", null=True, blank=True, validators=[longest_term]
    )
    cost_minor = _minor_units("cost")
    cost_currency = _code("currency of the cost")
    bought_on = models.DateField("bought on", null=True, blank=True)
    # A sale elsewhere. A sale here is on its order.
    sale_price_minor = _minor_units("sold for")
    commission_minor = _minor_units("commission")
    sale_currency = _code("currency of the sale")
    venue = models.CharField("venue", max_length=MAX_REGISTRAR, blank=True, default="", db_default="")
    sold_on = models.DateField("sold on", null=True, blank=True)
    account = models.ForeignKey(
        RegistrarAccount,
        on_delete=models.PROTECT,
        null=True,
        blank=True,
        related_name="domains",
        verbose_name="registrar account",
        help_text="The nightly sync fills this in. With none, staff hand the name over.",
    )
    registrar = models.CharField(
        "registrar",
        max_length=MAX_REGISTRAR,
        blank=True,
        help_text="Where a name delivered manually is held.",
    )
    expires_on = models.DateField("expires on", null=True, blank=True)
    transfer_locked_until = models.DateField("transfer locked until", null=True, blank=True)
    # The registrar lets no code work until the seller lifts this there. The custody sync fills it in.
    transfer_protected = models.BooleanField(
        "transfer protection", default=False, db_default=False, editable=False
    )
    created_at = models.DateTimeField("added", default=timezone.now, editable=False)
    # For searching. Most names and descriptions need no folding, which would slow an import.
    folded_name = models.GeneratedField(
        expression=Case(
            When(INTERNATIONAL, then=folded(F("display_name"))),
            default=F("display_name"),
            output_field=models.TextField(),
        ),
        output_field=models.TextField(),
        db_persist=True,
    )
    words = models.GeneratedField(
        expression=Case(When(~Q(description=""), then=words_of(F("description")))),
        output_field=SearchVectorField(null=True),
        db_persist=True,
    )

    objects = DomainQuerySet.as_manager()

    class Meta:
        verbose_name = "domain"
        verbose_name_plural = "domains"
        constraints = CONSTRAINTS
        indexes = INDEXES
        triggers = TRIGGERS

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
        return money_or_none(self.price_minor, self.currency)

    @property
    def min_offer(self) -> Money | None:
        return money_or_none(self.min_offer_minor, self.offer_currency)

    @property
    def floor(self) -> Money | None:
        """The least that the seller would take. No buyer may learn it."""
        return money_or_none(self.floor_minor, self.offer_currency)

    @property
    def cost(self) -> Money | None:
        return money_or_none(self.cost_minor, self.cost_currency)

    @property
    def sale_price(self) -> Money | None:
        return money_or_none(self.sale_price_minor, self.sale_currency)

    @property
    def commission(self) -> Money | None:
        return money_or_none(self.commission_minor, self.sale_currency)

    @property
    def is_sold_here(self) -> bool:
        return self.status_reason in (StatusReason.SOLD_HERE, StatusReason.SOLD_IN_TEST)

    @property
    def has_public_page(self) -> bool:
        """A sold name keeps the page that it had, and gains none."""
        return self.status == self.Status.LISTED or (self.status == self.Status.SOLD and not self.hidden)

    @property
    def moves_at_once(self) -> bool:
        return moves_at_once(self.ending)
