from collections.abc import Iterable
from typing import Any, Self

import pgtrigger
from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVectorField
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Case, Exists, F, OuterRef, Q, Subquery, Value, When
from django.db.models.expressions import RawSQL
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from catalog.accents import folded, words_of
from catalog.claims import Claims, sales
from catalog.models.account import RegistrarAccount
from catalog.names import MAX_LENGTH, InvalidName, moves_at_once, parse_name
from catalog.search_indexes import SEARCH_INDEXES
from core import locks
from core.money import Money
from seller.lease_terms import longest_term

MAX_DESCRIPTION = 5000
MAX_REGISTRAR = 200
MAX_CATEGORIES = 5
MAX_CATEGORY = 50

# Names written in more than ASCII. A search must state this condition to use their index.
INTERNATIONAL = ~Q(name=F("display_name"))


_RECORD_CHANGES = """
    INSERT INTO catalog_domainchange (
        domain_id, at, actor, old_status, status, status_reason,
        old_price_minor, old_currency, price_minor, currency
    )
    SELECT id, now(), coalesce(current_setting('domainseal.actor', true), ''), was.status, is_now.status,
        is_now.status_reason, was.price_minor, was.currency, is_now.price_minor, is_now.currency
    FROM was JOIN is_now USING (id)
    WHERE (was.status, was.status_reason, was.price_minor, was.currency)
        IS DISTINCT FROM (is_now.status, is_now.status_reason, is_now.price_minor, is_now.currency);
    RETURN NULL;
"""


class Hold(models.TextChoices):
    RESERVED = "reserved", _("Reserved")
    PAID = "paid", _("Paid for")


class StatusReason(models.TextChoices):
    """Why a name is withheld or sold."""

    NOT_IN_ACCOUNT = "not_in_account", _("The registrar account does not hold it")
    FROZEN = "frozen", _("The registrar cannot move it: it has expired or is on hold")
    EXPIRING = "expiring", _("It has expired or is about to. Renew it to put it back on sale")
    CHANGED_REGISTRAR = "changed_registrar", _("The registry shows that it has moved to another registrar")
    DROPPED = "dropped", _("The registry shows that it dropped and was registered again")
    HAND_OVER_FAILED = "hand_over_failed", _("A hand-over found it gone, expired or frozen")
    UNKNOWN_PAYMENT = "unknown_payment", _("A payment that has no order is for this name")
    RESTORED = "restored", _("It may have been sold after the backup was taken")
    BY_STAFF = "by_staff", _("Withheld by staff")
    SOLD_HERE = "sold_here", _("Handed over by this shop")
    SOLD_IN_TEST = "sold_in_test", _("Bought with a test card")
    SOLD_ELSEWHERE = "sold_elsewhere", _("Sold elsewhere")


def _minor_units(label: Any) -> "models.BigIntegerField[int | None, int | None]":
    return models.BigIntegerField(label, null=True, blank=True)


def _code(label: Any) -> "models.CharField[str, str]":
    return models.CharField(label, max_length=3, blank=True, default="", db_default="")


def _whole_or_absent(amount: str, currency: str) -> Q:
    whole = {f"{amount}__isnull": False, f"{amount}__gte": 0, f"{currency}__regex": r"^[A-Z]{3}$"}
    return Q(**whole) | Q(**{f"{amount}__isnull": True, currency: ""})


def _money(minor: int | None, currency: str) -> Money | None:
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
            if relation.related_model is not DomainChange and relation.on_delete is not models.DO_NOTHING:
                users = relation.field.model._base_manager.filter(**{relation.field.name: OuterRef("pk")})
                unused = unused.exclude(Exists(users))
        return unused

    def locked(self) -> Self:
        return locks.locked(self).order_by("name")


class Domain(models.Model):
    """A name in the seller's portfolio. Whether an order holds it is recorded on the order."""

    class Status(models.TextChoices):
        LISTED = "listed", _("Listed")
        UNLISTED = "unlisted", _("Unlisted")
        WITHHELD = "withheld", _("Withheld")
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
    status_reason = models.TextField(
        _("why"), choices=StatusReason, default="", db_default="", editable=False
    )
    status_note = models.TextField(_("status note"), blank=True, max_length=MAX_DESCRIPTION)
    # The seller's wish while the name is withheld or sold: if it comes back, it comes back unlisted.
    hidden = models.BooleanField(_("stays unlisted"), db_default=False, default=False, editable=False)
    description = models.TextField(_("description"), blank=True, max_length=MAX_DESCRIPTION)
    featured = models.BooleanField(_("featured"), default=False, db_default=False)
    categories = ArrayField(
        models.TextField(), verbose_name=_("categories"), blank=True, default=list, db_default=[]
    )
    min_offer_minor = _minor_units(_("minimum offer"))
    floor_minor = _minor_units(_("floor"))
    # Of those two. It is the price's, if there is a price.
    offer_currency = _code(_("currency of offers"))
    # None follows the shop's setting.
    max_lease_months = models.PositiveSmallIntegerField(
        "longest lease, in months", null=True, blank=True, validators=[longest_term]
    )
    cost_minor = _minor_units(_("cost"))
    cost_currency = _code(_("currency of the cost"))
    bought_on = models.DateField(_("bought on"), null=True, blank=True)
    # A sale elsewhere. A sale here is on its order.
    sale_price_minor = _minor_units(_("sold for"))
    commission_minor = _minor_units(_("commission"))
    sale_currency = _code(_("currency of the sale"))
    venue = models.CharField(_("venue"), max_length=MAX_REGISTRAR, blank=True, default="", db_default="")
    sold_on = models.DateField(_("sold on"), null=True, blank=True)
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
    # The registrar lets no code work until the seller lifts this there. The custody sync fills it in.
    transfer_protected = models.BooleanField(
        _("transfer protection"), default=False, db_default=False, editable=False
    )
    created_at = models.DateTimeField(_("added"), default=timezone.now, editable=False)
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
            # A comparison with an absent amount passes.
            models.CheckConstraint(
                name="domain_offer_limits_in_order",
                condition=Q(min_offer_minor__gt=0, min_offer_minor__lte=F("floor_minor"))
                & Q(min_offer_minor__lte=F("price_minor"))
                & Q(floor_minor__gt=0, floor_minor__lte=F("price_minor")),
            ),
            models.CheckConstraint(
                name="domain_offer_limits_have_currency",
                condition=Q(min_offer_minor=None, floor_minor=None, offer_currency="")
                | ~Q(min_offer_minor=None, floor_minor=None)
                & ~Q(offer_currency="")
                & (Q(currency="") | Q(currency=F("offer_currency"))),
            ),
            models.CheckConstraint(
                name="domain_cost_whole_or_absent", condition=_whole_or_absent("cost_minor", "cost_currency")
            ),
            models.CheckConstraint(
                name="domain_sale_whole_or_absent",
                condition=_whole_or_absent("sale_price_minor", "sale_currency"),
            ),
        )
        indexes = (
            *SEARCH_INDEXES,
            models.Index(name="domain_featured", fields=["status", "name"], condition=Q(featured=True)),
            GinIndex(name="domain_categories", fields=["categories"]),
            # One for each place in the list, so that the categories in use are found without reading names.
            *(
                models.Index(
                    F("status"),
                    F(f"categories__{place}"),
                    name=f"domain_category_{place + 1}",
                    condition=Q(**{f"categories__{place}__isnull": False}),
                )
                for place in range(MAX_CATEGORIES)
            ),
            models.Index(name="domain_by_registrar", fields=["registrar"], condition=Q(registrar__gt="")),
            models.Index(name="domain_by_sale", fields=["sold_on"], condition=Q(sold_on__isnull=False)),
            GinIndex(name="domain_trigrams", fields=["folded_name"], opclasses=["gin_trgm_ops"]),
            GinIndex(name="domain_words", fields=["words"], condition=Q(words__isnull=False)),
            models.Index(
                name="domain_international",
                fields=["status"],
                include=["id", "display_name", "folded_name"],
                condition=INTERNATIONAL,
            ),
            models.Index(name="domain_by_ending", fields=["status", "ending", "name"]),
            models.Index(name="domain_by_length", fields=["length", "name"]),
            models.Index(name="domain_expiring", fields=["expires_on", "id"]),
            # Descending currency puts the unpriced names last, whichever way the prices run.
            models.Index(name="domain_cheapest", fields=["status", "-currency", "price_minor", "name"]),
            models.Index(name="domain_dearest", fields=["status", "-currency", "-price_minor", "name"]),
        )
        triggers = (
            pgtrigger.Trigger(
                name="changes_are_recorded",
                level=pgtrigger.Statement,
                when=pgtrigger.After,
                operation=pgtrigger.Update,
                referencing=pgtrigger.Referencing(old="was", new="is_now"),  # type: ignore[no-untyped-call]
                func=_RECORD_CHANGES,
            ),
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
        return _money(self.price_minor, self.currency)

    @property
    def min_offer(self) -> Money | None:
        return _money(self.min_offer_minor, self.offer_currency)

    @property
    def floor(self) -> Money | None:
        """The least that the seller would take. No buyer may learn it."""
        return _money(self.floor_minor, self.offer_currency)

    @property
    def cost(self) -> Money | None:
        return _money(self.cost_minor, self.cost_currency)

    @property
    def sale_price(self) -> Money | None:
        return _money(self.sale_price_minor, self.sale_currency)

    @property
    def commission(self) -> Money | None:
        return _money(self.commission_minor, self.sale_currency)

    @property
    def has_public_page(self) -> bool:
        """A sold name keeps the page that it had, and gains none."""
        return self.status == self.Status.LISTED or (self.status == self.Status.SOLD and not self.hidden)

    @property
    def moves_at_once(self) -> bool:
        return moves_at_once(self.ending)


class DomainChange(models.Model):
    """One change of a name's status or price. A trigger writes it, so that none can go unrecorded."""

    domain = models.ForeignKey(Domain, models.CASCADE, related_name="changes")
    at = models.DateTimeField()
    # Empty for a change made outside the shop, in SQL.
    actor = models.TextField()
    old_status = models.TextField(choices=Domain.Status)
    status = models.TextField(choices=Domain.Status)
    status_reason = models.TextField(choices=StatusReason)
    old_price_minor = models.BigIntegerField(null=True)
    old_currency = models.TextField()
    price_minor = models.BigIntegerField(null=True)
    currency = models.TextField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.domain}: {self.status}"

    @property
    def old_price(self) -> Money | None:
        return _money(self.old_price_minor, self.old_currency)

    @property
    def price(self) -> Money | None:
        return _money(self.price_minor, self.currency)
