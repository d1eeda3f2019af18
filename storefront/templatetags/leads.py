"""The enquiries that nobody has answered, for the admin's home page."""

from typing import Any

from django import template

from core.preview import preview
from storefront.models import Enquiry

register = template.Library()


@register.inclusion_tag("admin/home/leads.html")
def waiting_leads() -> dict[str, Any]:
    return {"leads": preview(Enquiry.objects.filter(answered=False).select_related("domain").order_by("pk"))}
