"""For a name's page in the admin, whose app knows nothing of landers."""

from django import template

from storefront.landers import hosts, pages

register = template.Library()


@register.filter
def lander_address(name: str) -> str:
    return hosts.address_of(name) if hosts.name_at(name) else ""


@register.simple_tag
def lander_looks() -> list[str]:
    return pages.LOOKS
