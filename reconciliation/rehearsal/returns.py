"""Which buyers came back from Checkout. Stripe's webhook is usually first, so no payment shows it."""

from django.conf import settings

from orders.models import Order
from reconciliation.models import CheckoutReturn


def note_return(order: Order, **_signal: object) -> None:
    if not settings.LIVE:
        CheckoutReturn.objects.get_or_create(order=order)
