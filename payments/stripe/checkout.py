"""Collecting on Stripe's own payment page. An attempt is one Checkout Session."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.utils import timezone

from core.money import Money
from orders.models import Order
from orders.timeline_kinds import Entry
from payments.models import Attempt
from payments.providers.base import Channel
from payments.providers.reports import AttemptReport, Metadata
from payments.stripe import gateway, refusals
from payments.stripe.customers import customer_for
from payments.stripe.saved_card import consent_for

# Of the shop's languages, Checkout lacks Ukrainian. There it follows the browser.
STRIPES_LANGUAGES = {"de", "en", "es", "ru"}


class Checkout(Channel):
    name = "checkout"
    poll_interval = timedelta(minutes=4)
    started_entry, changed_entry = Entry.ATTEMPT_STARTED, Entry.ATTEMPT_CHANGED

    def prepare(self, attempt: Attempt, metadata: Metadata) -> Mapping[str, Any]:
        order = attempt.order
        name = order.domain.display_name
        title = name if name == order.domain_name else f"{name} ({order.domain_name})"
        if order.is_lease:
            which = metadata.instalments if len(attempt.covers) > 1 else attempt.instalment
            title += f" ({which}/{order.instalment_count})"
        params = session_params(metadata, title, attempt.amount, order.url)
        if order.is_lease:
            params["allowed_payment_method_types"] = ["card"]
        if attempt.last_instalment < order.instalment_count:
            params["payment_intent_data"]["setup_future_usage"] = "off_session"
            params["custom_text"] = {"submit": {"message": consent_for(order)}}
        return {**params, "locale": _locale_of(order)}

    def start(self, attempt: Attempt) -> AttemptReport:
        order = attempt.order
        who = {"customer": customer_for(attempt)} if order.is_lease else {"customer_email": order.buyer_email}
        params = attempt.params | who
        session = gateway.create_session(params, attempt.pk)
        refusals.clear()
        return session.report

    def read(self, attempt: Attempt) -> AttemptReport:
        return gateway.read_session(str(attempt.session_id)).report

    def cancel(self, attempt: Attempt) -> AttemptReport:
        return gateway.expire_session(str(attempt.session_id)).report


def session_params(metadata: Metadata, title: str, price: Money, page: str) -> "gateway.SessionCreateParams":
    """`page` is where the buyer comes back to. These are stored for good, so they hold no personal data."""
    return {
        "mode": "payment",
        "line_items": [
            {
                "quantity": 1,
                "price_data": {
                    "currency": price.currency.lower(),
                    "unit_amount": price.stripe_amount,
                    "product_data": {"name": title[:250]},
                },
            }
        ],
        "client_reference_id": metadata.order,
        "metadata": metadata.as_metadata(),
        "payment_intent_data": {
            "metadata": metadata.as_metadata(),
            "description": f"{metadata.order} {title}",
        },
        "success_url": f"{page}return/",
        "cancel_url": page,
        "expires_at": _expiry(),
        "allowed_payment_method_types": settings.PAYMENT_METHODS,
        "payment_method_options": {"card": {"request_three_d_secure": "any"}},
        # An account's defaults for these three could change the total.
        "automatic_tax": {"enabled": False},
        "adaptive_pricing": {"enabled": False},
        "managed_payments": {"enabled": False},
    }


def setup_params(order: Order, consent: str) -> "gateway.SessionCreateParams":
    """Of a session that saves another card for a lease, and charges nothing."""
    return {
        "mode": "setup",
        "customer": order.customer.id,
        "allowed_payment_method_types": ["card"],
        "client_reference_id": order.number,
        "custom_text": {"submit": {"message": consent}},
        "success_url": f"{order.url}lease/card/return/",
        "cancel_url": order.url,
        "expires_at": _expiry(),
        "locale": _locale_of(order),
    }


def _expiry() -> int:
    return int((timezone.now() + timedelta(minutes=settings.CHECKOUT_MINUTES)).timestamp())


def _locale_of(order: Order) -> Any:
    return order.language if order.language in STRIPES_LANGUAGES else "auto"
