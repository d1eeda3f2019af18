"""Starting a payment. The address is given out only once its session id is committed on an open attempt."""

import time
from datetime import timedelta

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from orders import timeline
from orders.errors import Refusal
from orders.lifecycle import changing
from orders.models import Order, Shop
from orders.outbox.jobs import enqueue
from orders.timeline import Cause
from payments import attempts, gateway
from payments.models import Attempt
from payments.modes import current_shop
from payments.records import Mark, Session

# An attempt with no session after this long has lost its caller.
CALL_LIFETIME = timedelta(minutes=1)
BUSY_PAUSE = 0.2

_PAYING = Cause.buyer("started to pay")


class NotPayable(Refusal):
    code = "not_payable"


class CheckoutUnavailable(Refusal):
    """The order stands, and paying again is safe."""

    code = "checkout_unavailable"


def checkout_url(order: Order) -> str | None:
    """The address of the order's one payable session, if it has one."""
    if not attempts.is_payable(order):
        return None
    payable = (attempt for attempt in order.attempts.all() if attempt.status == Attempt.Status.OPEN)
    return next((attempt.checkout_url or None for attempt in payable), None)


def pay(order: Order) -> str:
    """Give the address of the order's payable session, making one if there is none."""
    try:
        attempt = _commit_attempt(order, current_shop())
    except gateway.StripeUnavailable as error:
        raise _unavailable() from error
    if attempt.checkout_url:
        return attempt.checkout_url
    try:
        session = _create_session(attempt)
    except (gateway.StripeUnavailable, gateway.StripeRefused) as error:
        if url := _finish(order, attempt, None, str(error)):
            return url
        if isinstance(error, gateway.StripeRefused) and error.code in (
            "amount_too_large",
            "amount_too_small",
        ):
            raise CheckoutUnavailable(
                _("Stripe cannot take this amount. Please contact the seller.")
            ) from error
        raise _unavailable() from error
    if url := _finish(order, attempt, session):
        return url
    raise _unavailable()


def _unavailable() -> CheckoutUnavailable:
    return CheckoutUnavailable(
        _("We could not open the payment page. Nothing was charged. Please try again.")
    )


def _commit_attempt(order: Order, shop: Shop) -> Attempt:
    with changing(order, _PAYING) as order:
        attempt = order.attempts.live().first()
        if attempt and attempt.status == Attempt.Status.PROCESSING:
            raise NotPayable(_("Your payment is still processing. Please do not pay again."))
        if not attempts.is_payable(order):
            raise NotPayable(_("This order cannot be paid now."))
        if attempt and (attempt.session_id or timezone.now() - attempt.created_at < CALL_LIFETIME):
            return attempt
        if attempt:
            attempts.move(order, attempt, Attempt.Status.ABANDONED, _PAYING)
        attempt = Attempt(order=order)
        attempt.params = _params(order, Mark(str(shop.mark), order.number, attempt.pk, order.domain_name))
        attempt.save(force_insert=True)
        timeline.record(order, _PAYING, "Attempt started", attempt.pk)
        first_poll = timezone.now() + attempts.POLL_INTERVAL
        enqueue("payments.watch_order", key=attempt.pk, order_id=order.pk, due_at=first_poll)
        return attempt


def _create_session(attempt: Attempt) -> Session:
    """A double click sends one key twice. The second call waits for the first and gets the same session."""
    for _try in range(int(settings.STRIPE_TIMEOUT / BUSY_PAUSE)):
        try:
            return gateway.create_session(attempt.params, attempt.pk)
        except gateway.StripeBusy:
            time.sleep(BUSY_PAUSE)
    return gateway.create_session(attempt.params, attempt.pk)


def _finish(order: Order, attempt: Attempt, session: Session | None, problem: str = "") -> str:
    with changing(order, _PAYING) as order:
        attempt = order.attempts.get(pk=attempt.pk)
        if attempt.status in (Attempt.Status.PAID, Attempt.Status.PROCESSING):
            raise NotPayable(_("A payment has already arrived for this order."))
        if attempt.status != Attempt.Status.OPEN:
            return ""
        if session and attempt.session_id in (None, session.id) and not attempt.checkout_url:
            attempt.session_id, attempt.checkout_url = session.id, session.url
            attempt.save(update_fields=["session_id", "checkout_url"])
        elif not attempt.checkout_url:
            # Nobody was given its address, so whatever Stripe made of the call cannot be paid.
            attempts.move(order, attempt, Attempt.Status.ABANDONED, _PAYING, problem=problem)
        url = attempt.checkout_url
        is_payable = attempts.is_payable(order)
    if url and not is_payable:
        raise NotPayable(_("This order cannot be paid now."))
    return url


def _params(order: Order, mark: Mark) -> "gateway.SessionCreateParams":
    name = order.domain.display_name
    title = name if name == order.domain_name else f"{name} ({order.domain_name})"
    return {
        "mode": "payment",
        "line_items": [
            {
                "quantity": 1,
                "price_data": {
                    "currency": order.currency.lower(),
                    "unit_amount": order.amount.stripe_amount,
                    "product_data": {"name": title[:250]},
                },
            }
        ],
        "client_reference_id": order.number,
        "customer_email": order.buyer_email,
        "metadata": mark.as_metadata(),
        "payment_intent_data": {"metadata": mark.as_metadata(), "description": f"{order.number} {title}"},
        "success_url": f"{order.url}return/",
        "cancel_url": order.url,
        "expires_at": int((timezone.now() + timedelta(minutes=settings.CHECKOUT_MINUTES)).timestamp()),
        "allowed_payment_method_types": settings.PAYMENT_METHODS,
        "payment_method_options": {"card": {"request_three_d_secure": "any"}},
        # An account's defaults for these three could change the total.
        "automatic_tax": {"enabled": False},
        "adaptive_pricing": {"enabled": False},
        "managed_payments": {"enabled": False},
    }
