"""The listed names that do not point at the shop, for the admin's home page."""

from typing import Any

from django import template

from catalog.models import Domain
from core.preview import preview
from fulfillment.dns import checking, lookup

register = template.Library()


@register.inclusion_tag("admin/home/dns.html")
def names_pointing_elsewhere() -> dict[str, Any]:
    return {
        "is_checked": lookup.can_ask(),
        "elsewhere": preview(checking.found(Domain.objects.all(), points_here=False)),
    }
