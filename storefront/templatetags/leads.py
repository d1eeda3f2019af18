"""The offers and enquiries that nobody has answered, for the admin's home page."""

from typing import Any

from django import template
from django.contrib.auth.context_processors import PermWrapper

from core.preview import preview
from orders.offers.models import Offer
from storefront.models import Enquiry

register = template.Library()


@register.inclusion_tag("admin/home/leads.html")
def waiting_leads(perms: PermWrapper) -> dict[str, Any]:
    offers = Offer.objects.filter(waiting_since__isnull=False).order_by("waiting_since")
    enquiries = Enquiry.objects.filter(answered=False).order_by("pk")
    return {
        "offers": "offers.view_offer" in perms and preview(offers.select_related("domain", "buyer")),
        "leads": "storefront.view_enquiry" in perms and preview(enquiries.select_related("domain")),
    }
