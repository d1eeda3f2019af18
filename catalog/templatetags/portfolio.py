"""The names that need the seller, for the admin's home page."""

from typing import Any

from django import template

from catalog.models import Domain
from catalog.paging import ready_for_paging
from catalog.states import EXPIRING_DAYS, State, expiring, in_state, state_of
from core.preview import preview

register = template.Library()


@register.inclusion_tag("admin/home/names.html")
def names_to_watch() -> dict[str, Any]:
    domains = Domain.objects.prefetch_related("account")
    withheld = preview(ready_for_paging(in_state(domains, State.WITHHELD).order_by("name")))
    return {
        "days": EXPIRING_DAYS,
        "expiring": preview(expiring(domains).order_by("expires_on", "name")),
        "withheld": withheld,
        "reasons": [(domain, state_of(domain, None)[1]) for domain in withheld.first],
    }
