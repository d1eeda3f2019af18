from django import template
from django.db.models import Q, QuerySet

from catalog.models import Domain
from fulfillment.marketplaces.adapters.base import Seen
from fulfillment.marketplaces.models import Listing

register = template.Library()


@register.filter
def listed_elsewhere(domain: Domain) -> QuerySet[Listing]:
    """Where it is on sale, or was until the shop began to take it off."""
    listings = Listing.objects.filter(Q(seen=Seen.ON_SALE) | Q(taken_off=True), domain=domain)
    return listings.select_related("marketplace").order_by("marketplace__name")
