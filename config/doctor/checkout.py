"""Whether Stripe makes the sessions that buyers will ask for, and with which payment methods."""

from collections.abc import Iterator

from django.conf import settings

from config.doctor.findings import Finding, Level
from payments.stripe import gateway
from payments.stripe.webhooks import round_trip

METHODS_PAGE = "https://dashboard.stripe.com/settings/payment_methods"


def sessions() -> Iterator[Finding]:
    listed = round_trip.usual_prices()
    offered: dict[str, tuple[str, ...]] = {}
    for price in listed or [round_trip.ANY_PRICE]:
        try:
            offered[price.currency] = round_trip.start(price).session.methods
        except (gateway.StripeRefused, gateway.StripeDenied) as refusal:
            yield Finding(
                Level.FAILED,
                f"Stripe refuses a session for {price}. {refusal}",
                "Buyers cannot pay until that is put right.",
            )
    if not offered:
        return
    yield Finding(Level.OK, f"Stripe makes and expires sessions in {', '.join(offered)}.")
    for method in settings.PAYMENT_METHODS:
        if currencies := [currency for currency, methods in offered.items() if method in methods]:
            yield Finding(Level.OK, f"{method} is offered in {', '.join(currencies)}.")
        else:
            yield Finding(
                # With no name listed, the currency that was tried may not be the seller's.
                Level.FAILED if listed else Level.WARNING,
                f"{method} is in DOMAINSEAL_PAYMENT_METHODS, but is not offered in {', '.join(offered)}.",
                f"The setting only filters. If it suits your prices, switch it on at {METHODS_PAGE}",
            )
