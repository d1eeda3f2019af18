"""The shop's webhook endpoint at Stripe: where it points, which one it is, and what it last looked like."""

from collections.abc import Collection
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.urls import reverse

from payments.models import StripeStatus
from payments.stripe import gateway
from payments.stripe.account import current_shop
from payments.stripe.objects import Endpoint
from payments.stripe.webhooks.events import EVENT_TYPES

LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".home.arpa")


def address() -> str:
    return settings.SITE_URL + reverse("stripe-webhook")


def is_local() -> bool:
    """Whether the shop's address is one that Stripe's servers cannot reach."""
    host = urlsplit(settings.SITE_URL).hostname or ""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(LOCAL_SUFFIXES)


def listen_command() -> str:
    return f"stripe listen --forward-to {address()} --events {','.join(EVENT_TYPES)}"


def missing_events(sent: Collection[str]) -> list[str]:
    return [] if "*" in sent else [kind for kind in EVENT_TYPES if kind not in sent]


def points_here(endpoint: Endpoint) -> bool:
    return endpoint.url.partition("?")[0] == address()


def look() -> list[Endpoint]:
    """Give the endpoints that are the shop's, and note for the admin's banner what they send it."""
    shop_uuid = str(current_shop().uuid)
    ours = [
        each for each in map(Endpoint.from_stripe, gateway.webhook_endpoints()) if _is_ours(each, shop_uuid)
    ]
    here = [*filter(points_here, ours)]
    if is_local() and not here:
        return ours  # Perhaps a command that was run without SITE_URL, which says nothing of the shop.
    sending = [each for each in here if each.is_enabled]
    states = StripeStatus.Endpoint
    seen = {
        "endpoint": states.ENABLED if sending else states.DISABLED if here else states.MISSING,
        "endpoint_events": sorted({kind for each in sending for kind in each.events}),
    }
    StripeStatus.objects.update_or_create(pk=1, defaults=seen)
    return ours


def look_if_possible() -> None:
    """The periodic job. If Stripe cannot tell, the last look stands until the next."""
    with suppress(gateway.StripeUnavailable, gateway.StripeRefused):
        look()


def _is_ours(endpoint: Endpoint, shop_uuid: str) -> bool:
    """Its metadata names the shop, or it was made by hand for its address, perhaps without the last slash."""
    is_meant_for_us = endpoint.url.partition("?")[0].rstrip("/") == address().rstrip("/")
    return not endpoint.application and (endpoint.shop_uuid == shop_uuid or is_meant_for_us)
