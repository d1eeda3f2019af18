from django import template

from storefront import leases

register = template.Library()
register.simple_tag(leases.cheapest_lease)
