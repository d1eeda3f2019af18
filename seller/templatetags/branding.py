from django import template

from seller.settings import settings_for_display

register = template.Library()


@register.simple_tag
def logo_url() -> str:
    return settings_for_display().logo_url
