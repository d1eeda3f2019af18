from django.db import models
from django.utils.translation import gettext_lazy as _

from orders.models import Order


class Holder(models.Model):
    """Whom an order counts against."""

    order = models.OneToOneField(Order, models.CASCADE, primary_key=True, related_name="+")
    mailbox = models.TextField(db_index=True)
    # Empty for an order through the API.
    network = models.TextField(db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.mailbox


class Limit(models.TextChoices):
    UNPAID_ORDERS = "unpaid_orders", _("Too many unpaid orders")
    UNPAID_IN_NETWORK = "unpaid_in_network", _("Too many unpaid orders from one IP address")
    UNPAID_BY_BANK = "unpaid_by_bank", _("Too many names are waiting for a bank")
    RESERVATIONS = "reservations", _("Too many reservations of one name")
    NAME_KEPT = "name_kept", _("Reserved too long without payment")
    SIGN_IN_CODES = "sign_in_codes", _("Too many sign-in codes for one mailbox")
    PAGE_RATE = "page_rate", _("Too many tries at a form")
    API_RATE = "api_rate", _("Too many API requests")


class Hit(models.Model):
    """The last time that somebody ran into a limit. With one row for each, no flood can fill the table."""

    limit = models.TextField(primary_key=True, choices=Limit.choices)
    subject = models.TextField()
    at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.get_limit_display()}: {self.subject}"
