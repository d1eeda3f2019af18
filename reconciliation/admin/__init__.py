"""Where staff work: the review queue, orders, payments and reconciliation runs."""

from django.contrib import admin
from django.utils.functional import lazy

from reconciliation.admin import cases, leases, ledger, orders, payments, payouts, rehearsals, releases, runs
from seller.settings import settings_for_display

__all__ = ["cases", "leases", "ledger", "orders", "payments", "payouts", "rehearsals", "releases", "runs"]

admin.site.site_header = admin.site.site_title = lazy(lambda: settings_for_display().name, str)()
admin.site.enable_nav_sidebar = False
