"""Sending the buyer to pay, and what they are told if that fails."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils.translation import gettext as _

from orders.cases import open_case
from orders.errors import Refusal
from orders.evidence_kinds import Problem
from orders.lifecycle import changing
from orders.models import Order, PaymentMethod
from orders.reasons import Reason
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments.collecting import attempts
from payments.collecting.starting import NotPayable as NotPayable
from payments.collecting.starting import start
from payments.models import Attempt
from payments.providers.errors import ProviderRefused, ProviderUnavailable
from payments.stripe import gateway, refusals
from seller.settings import shop_settings


class CheckoutUnavailable(Refusal):
    """The order stands, and paying again is safe."""

    code = "checkout_unavailable"


def checkout_url(order: Order) -> str | None:
    """The address of the order's one payable session, if it has one."""
    if order.payment_method != PaymentMethod.CARD or not attempts.is_payable(order):
        return None
    payable = (attempt for attempt in order.attempts.all() if attempt.status == Attempt.Status.OPEN)
    return next((attempt.checkout_url or None for attempt in payable), None)


def pay(order: Order, *, pay_off: bool = False) -> str:
    """Give the address at which the buyer pays the next instalment, or all the rest."""
    with explaining(order):
        return start(order, pay_off=pay_off).checkout_url


@contextmanager
def explaining(order: Order) -> Iterator[None]:
    try:
        yield
    except (ProviderUnavailable, ProviderRefused) as error:
        by_card = order.payment_method == PaymentMethod.CARD
        raise (_explained(error) if by_card else _without_bank_details(order, error)) from error


def _without_bank_details(order: Order, error: ProviderUnavailable | ProviderRefused) -> Refusal:
    if not isinstance(error, gateway.StripeRefused | gateway.StripeDenied):
        return CheckoutUnavailable(
            _("We could not get the bank details. Your order stands. Please try again.")
        )
    with changing(order, Cause.buyer(Why.PAYING)) as locked:
        # Stripe's words about an address would quote it.
        words = "email_invalid" if getattr(error, "param", "") == "email" else str(error)
        evidence = {"problem": Problem.NO_BANK_DETAILS(stripe_says=words)}
        open_case(Reason.BANK_TRANSFER, order.number, evidence=evidence, order=locked)
    text = _(
        "Stripe gives us no account for this payment, and the seller is being told. You can cancel the "
        "order and pay in another way, or write to them at %s."
    )
    return CheckoutUnavailable(text % shop_settings().email)


def _explained(error: ProviderUnavailable | ProviderRefused) -> Refusal:
    """What the buyer is told. If no buyer can pay, the seller is told too."""
    match error:
        case gateway.StripeRefused() | gateway.StripeDenied():
            if refusal := refusals.of_one_order(error, shop_settings().email):
                return refusal
            refusals.tell_seller(error)
            text = _(
                "This shop cannot take payments at the moment, and the seller is being told. Nothing was "
                "charged. Paying will not work until they have put it right. You can write to them at %s."
            )
            return CheckoutUnavailable(text % shop_settings().email)
        case gateway.StripeNotCalled() | gateway.StripeBusy():
            return CheckoutUnavailable(
                _(
                    "Stripe, which takes the payment, is slow to answer just now. Nothing was charged, and "
                    "your order stands. Please try again in a minute."
                )
            )
    return CheckoutUnavailable(
        _("We could not open the payment page. Nothing was charged. Please try again.")
    )
