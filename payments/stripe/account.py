"""A database belongs to one Stripe account and one mode."""

import hashlib

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from core import sql
from orders.models import Shop
from payments.stripe import gateway


def current_shop() -> Shop:
    """The shop, stamped on first use. A key that is new to the database is first checked with Stripe."""
    digest = hashlib.sha256(settings.STRIPE_SECRET_KEY.encode()).hexdigest()
    shop = sql.first(Shop, "SELECT * FROM orders_shop")
    if shop and shop.key_digest == digest:
        return shop
    if shop and shop.livemode != settings.LIVE:
        raise ImproperlyConfigured(
            f"This database is stamped for {'live' if shop.livemode else 'test'} mode, and STRIPE_SECRET_KEY "
            "is a key of the other mode. Each mode needs a database of its own."
        )
    account = gateway.account_id()
    shop, _ = Shop.objects.get_or_create(
        pk=1, defaults={"stripe_account": account, "livemode": settings.LIVE}
    )
    if shop.stripe_account != account:
        raise ImproperlyConfigured(
            f"This database belongs to Stripe account {shop.stripe_account}, "
            f"and STRIPE_SECRET_KEY is a key of {account}."
        )
    shop.key_digest = digest
    shop.save(update_fields=["key_digest"])
    return shop


def stamp_database() -> None:
    try:
        current_shop()
    except (gateway.StripeUnavailable, gateway.StripeRefused) as error:
        raise ImproperlyConfigured(f"STRIPE_SECRET_KEY could not be checked with Stripe. {error}") from None
