"""Pointing names at the shop, as part of Domains."""

from django.contrib import admin
from django.urls import path

from catalog.admin.additions import ADDITIONS, Addition
from fulfillment.dns.admin import actions, showing

ADDITIONS.append(
    Addition(
        "DNS",
        showing.section,
        showing.notes,
        showing.attach,
        showing.DnsFilter,
        actions=(actions.change_nameservers, actions.put_back_nameservers, actions.check_dns_again),
        urls=(path("dns/", admin.site.admin_view(showing.overview), name="catalog_domain_dns"),),
    )
)
