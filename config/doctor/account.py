"""The Stripe account, the key and what it may do, and the clock."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from uuid import uuid4

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone

from catalog.models import Domain
from config.doctor.findings import STRIPE_ERRORS, Finding, Level
from orders.models import Order
from orders.states import State
from payments.stripe import gateway
from payments.stripe.account import current_shop, stamp_database
from seller.settings import shop_settings

# Seconds.
NOTICEABLE_DRIFT = 30
SHORTEST_SESSION = 30 * 60


def _refund_nothing() -> None:
    """A key that may refund is told that there is no such payment. Any other is turned away."""
    with suppress(gateway.StripeRefused):
        gateway.create_refund("pi_that_does_not_exist", 1, f"trial_{uuid4().hex}")


# Each expansion is also read by itself, since on a new account there is nothing to expand.
# Writing sessions is tried with the Checkout check.
PERMISSIONS: dict[str, Callable[[], object]] = {
    "read Checkout Sessions with their payments": lambda: gateway.SESSIONS.page(
        {"limit": 1, "expand": ["data.payment_intent"]}
    ),
    "read PaymentIntents with their charges, fees and reviews": lambda: gateway.PAYMENT_INTENTS.page(
        {"limit": 1, "expand": [f"data.{part}" for part in gateway.INTENT_PARTS]}
    ),
    "read charges": lambda: gateway.CHARGES.page({"limit": 1}),
    "read balance transactions": lambda: gateway.BALANCE_TRANSACTIONS.page({"limit": 1}),
    "read refunds": lambda: gateway.REFUNDS.page({"limit": 1}),
    "read disputes": lambda: gateway.DISPUTES.page({"limit": 1}),
    "read early fraud warnings": lambda: gateway.FRAUD_WARNINGS.page({"limit": 1}),
    "read reviews": lambda: gateway.REVIEWS.page({"limit": 1}),
    "read events": lambda: gateway.EVENTS.page({"limit": 1}),
    "read webhook endpoints": lambda: gateway.WEBHOOK_ENDPOINTS.page({"limit": 1}),
    "write refunds": _refund_nothing,
}

# Each is sent so that Stripe must refuse it, and nothing is made.
_OWN_INTENTS: dict[str, Callable[[], object]] = {
    "write Customers": lambda: gateway.create_customer({"payment_method": "pm_none"}, f"trial_{uuid4().hex}"),
    "write PaymentIntents": lambda: gateway.cancel_intent("pi_that_does_not_exist"),
}
FOR_TRANSFERS = _OWN_INTENTS | {
    "read cash balances": lambda: gateway.cash_movements("cus_that_does_not_exist"),
}
FOR_LEASES = _OWN_INTENTS | {
    "read PaymentMethods": lambda: gateway.read_card("pm_that_does_not_exist"),
    "write PaymentMethods": lambda: gateway.detach_card("pm_that_does_not_exist"),
    "read SetupIntents": lambda: gateway.SETUP_INTENTS.page({"limit": 1}),
}


def key() -> Finding:
    remedy = "Set STRIPE_SECRET_KEY to a secret key of the shop's account, from Stripe's dashboard."
    if not settings.STRIPE_SECRET_KEY:
        return Finding(Level.FAILED, "No key is set.", remedy)
    try:
        stamp_database()
        gateway.account_id()  # a key that the database knows may have been revoked since
    except (ImproperlyConfigured, gateway.StripeDenied) as error:
        return Finding(Level.FAILED, str(error), remedy)
    except STRIPE_ERRORS as error:
        return Finding(Level.FAILED, str(error), "Check this server's network, and https://status.stripe.com")
    mode = "live" if settings.LIVE else "test"
    return Finding(Level.OK, f"Account {current_shop().stripe_account} in {mode} mode, as the database is.")


def charges_and_clock() -> Iterator[Finding]:
    asked_at = timezone.now()
    account = gateway.read_account()
    clock = _clock(account.answered_at, asked_at)
    if account.charges_enabled:
        yield Finding(Level.OK, "Stripe lets the account take payments.")
    elif account.charges_enabled is None:
        yield Finding(Level.WARNING, "Stripe does not say whether the account can take payments.")
    else:
        # Test mode can work before the account is activated. The Checkout check shows whether it does.
        yield Finding(
            Level.FAILED if settings.LIVE else Level.WARNING,
            "The account cannot take live payments: charges_enabled is false.",
            "Give Stripe what it asks for at https://dashboard.stripe.com/account",
        )
    yield clock


def _clock(stripe_time: datetime | None, asked_at: datetime) -> Finding:
    if stripe_time is None:
        return Finding(Level.WARNING, "Stripe's answer has no date, so the clock was not checked.")
    # Stripe read its clock at some moment of the call, so a slow call is no drift.
    behind, ahead = (
        gap // timedelta(seconds=1) for gap in (stripe_time - timezone.now(), asked_at - stripe_time)
    )
    if max(behind, ahead) <= NOTICEABLE_DRIFT:
        return Finding(Level.OK, "This server's clock agrees with Stripe's.")
    found = f"This server's clock is {max(behind, ahead)} seconds {'slow' if behind > 0 else 'fast'}."
    remedy = "Keep it in step, for example with: timedatectl set-ntp true"
    if behind >= settings.CHECKOUT_MINUTES * 60 - SHORTEST_SESSION:
        return Finding(Level.FAILED, f"{found} Stripe refuses sessions that end so soon.", remedy)
    if ahead >= gateway.SIGNATURE_TOLERANCE:
        return Finding(Level.FAILED, f"{found} Every webhook's signature looks too old.", remedy)
    return Finding(Level.WARNING, found, remedy)


def _has_leases() -> bool:
    is_offered = shop_settings().max_lease_months or Domain.objects.filter(max_lease_months__gt=0).exists()
    return bool(is_offered) or Order.objects.filter(state=State.LEASING).exists()


def permissions() -> Iterator[Finding]:
    """A restricted key that lacks one of these would take payments, and then release or refund nothing."""
    has_all = True
    for_transfers = FOR_TRANSFERS if shop_settings().bank_transfer else {}
    for action, attempt in (PERMISSIONS | for_transfers | (FOR_LEASES if _has_leases() else {})).items():
        try:
            attempt()
        except gateway.StripeRefused:
            if action in PERMISSIONS:
                raise
        except gateway.StripeDenied as denial:
            has_all = False
            remedy = "Give it that permission in Stripe's dashboard, or use a secret key."
            yield Finding(Level.FAILED, f"The key may not {action}. {denial}", remedy)
    try:
        gateway.PAYOUTS.page({"limit": 1})
    except gateway.StripeDenied as denial:
        has_all, remedy = False, "Sales do not need it. To have payouts checked, let the key read Payouts."
        yield Finding(Level.WARNING, f"The key may not read payouts. {denial}", remedy)
    if has_all:
        yield Finding(Level.OK, "The key may read all that the shop reads, and may refund.")
