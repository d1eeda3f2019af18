"""Where staff work: the review queue, orders, payments and reconciliation runs."""

from django.conf import settings
from django.contrib import admin

from reconciliation.admin import cases, orders, payments, rehearsals, releases, runs

__all__ = ["cases", "orders", "payments", "rehearsals", "releases", "runs"]

admin.site.site_header = admin.site.site_title = settings.SHOP_NAME
admin.site.enable_nav_sidebar = False
