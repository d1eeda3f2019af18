"""Starting a payment. The address is given out only once its session id is committed on an open attempt."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from core.money import Money
from orders import timeline
from orders.errors import Refusal
from orders.lifecycle import changing
from orders.models import Order, Shop
from orders.timeline import Cause
from orders.timeline_kinds import Entry, Why
from payments.collecting import attempts
from payments.jobs import WatchOrder
from payments.models import Attempt
from payments.stripe import gateway, refusals
from payments.stripe.account import current_shop
from payments.stripe.objects import Metadata, Session

# An attempt with no session after this long has lost its caller.
CALL_LIFETIME = timedelta(minutes=1)
# Of the shop's languages, Checkout lacks Ukrainian. There it follows the browser.
STRIPES_LANGUAGES = {"de", "en", "es", "ru"}

_PAYING = Cause.buyer(Why.PAYING)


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
    except (gateway.StripeUnavailable, gateway.StripeRefused) as error:
        raise _explained(error) from error
    if attempt.checkout_url:
        return attempt.checkout_url
    try:
        session = gateway.create_session(attempt.params | {"customer_email": order.buyer_email}, attempt.pk)
    except (gateway.StripeNotCalled, gateway.StripeBusy) as error:
        # The attempt stays open: an earlier click's call may yet bring its session, or the next click's will.
        raise _explained(error) from error
    except (gateway.StripeUnavailable, gateway.StripeRefused) as error:
        if url := _finish(order, attempt, None, str(error)):
            return url
        raise _explained(error) from error
    refusals.clear()
    if url := _finish(order, attempt, session):
        return url
    raise _unavailable()


def _explained(error: gateway.StripeUnavailable | gateway.StripeRefused) -> Refusal:
    """What the buyer is told. If no buyer can pay, the seller is told too."""
    match error:
        case gateway.StripeRefused() | gateway.StripeDenied():
            if refusal := refusals.of_one_order(error):
                return refusal
            refusals.tell_seller(error)
            text = _(
                "This shop cannot take payments at the moment, and the seller is being told. Nothing was "
                "charged. Paying will not work until they have put it right. You can write to them at %s."
            )
            return CheckoutUnavailable(text % settings.SHOP_EMAIL)
        case gateway.StripeNotCalled() | gateway.StripeBusy():
            return CheckoutUnavailable(
                _(
                    "Stripe, which takes the payment, is slow to answer just now. Nothing was charged, and "
                    "your order stands. Please try again in a minute."
                )
            )
    return _unavailable()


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
        attempt.params = _params(order, Metadata(str(shop.uuid), order.number, attempt.pk, order.domain_name))
        attempt.save(force_insert=True)
        timeline.record(order, _PAYING, Entry.ATTEMPT_STARTED, attempt.pk)
        first_poll = timezone.now() + attempts.POLL_INTERVAL
        WatchOrder(order.pk).enqueue(attempt.pk, due_at=first_poll)
        return attempt


def _finish(order: Order, attempt: Attempt, session: Session | None, error: str = "") -> str:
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
            attempts.move(order, attempt, Attempt.Status.ABANDONED, _PAYING, error=error)
        url = attempt.checkout_url
        is_payable = attempts.is_payable(order)
    if url and not is_payable:
        raise NotPayable(_("This order cannot be paid now."))
    return url


def _params(order: Order, metadata: Metadata) -> "gateway.SessionCreateParams":
    name = order.domain.display_name
    title = name if name == order.domain_name else f"{name} ({order.domain_name})"
    params = session_params(metadata, title, order.amount, order.url)
    return params | {"locale": order.language if order.language in STRIPES_LANGUAGES else "auto"}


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
        "expires_at": int((timezone.now() + timedelta(minutes=settings.CHECKOUT_MINUTES)).timestamp()),
        "allowed_payment_method_types": settings.PAYMENT_METHODS,
        "payment_method_options": {"card": {"request_three_d_secure": "any"}},
        # An account's defaults for these three could change the total.
        "automatic_tax": {"enabled": False},
        "adaptive_pricing": {"enabled": False},
        "managed_payments": {"enabled": False},
    }
