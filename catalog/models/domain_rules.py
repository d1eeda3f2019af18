"""What the database itself keeps true of a name, whoever writes to it."""

import pgtrigger
from django.db import models
from django.db.models import F, Q

_RECORD_CHANGES = """
    INSERT INTO catalog_domainchange (
        domain_id, at, actor, old_status, status, status_reason,
        old_price_minor, old_currency, price_minor, currency
    )
    SELECT id, coalesce(nullif(current_setting('domainseal.at', true), '')::timestamptz, now()),
        coalesce(current_setting('domainseal.actor', true), ''), was.status, is_now.status,
        is_now.status_reason, was.price_minor, was.currency, is_now.price_minor, is_now.currency
    FROM was JOIN is_now USING (id)
    WHERE (was.status, was.status_reason, was.price_minor, was.currency)
        IS DISTINCT FROM (is_now.status, is_now.status_reason, is_now.price_minor, is_now.currency);
    RETURN NULL;
"""


def _whole_or_absent(amount: str, currency: str) -> Q:
    whole = {f"{amount}__isnull": False, f"{amount}__gte": 0, f"{currency}__regex": r"^[A-Z]{3}$"}
    return Q(**whole) | Q(**{f"{amount}__isnull": True, currency: ""})


CONSTRAINTS = (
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

TRIGGERS = (
    pgtrigger.Trigger(
        name="changes_are_recorded",
        level=pgtrigger.Statement,
        when=pgtrigger.After,
        operation=pgtrigger.Update,
        referencing=pgtrigger.Referencing(old="was", new="is_now"),  # type: ignore[no-untyped-call]
        func=_RECORD_CHANGES,
    ),
)
