"""Tags, not a context processor, because the 500 page is rendered with no request."""

from django import template
from django.conf import settings

from fulfillment.buyer_status.progress import moment_in_words

register = template.Library()
register.filter("moment", moment_in_words)


@register.simple_tag
def shop_details() -> dict[str, object]:
    return {
        "name": settings.SHOP_NAME,
        "email": settings.SHOP_EMAIL,
        "url": settings.SITE_URL,
        "legal_details": settings.SHOP_LEGAL_DETAILS,
        "terms": settings.SHOP_TERMS,
        "live": settings.LIVE,
    }


@register.filter
def label(name: str) -> str:
    """A name without its ending."""
    return name.partition(".")[0]
