"""When Stripe refuses to make a Checkout Session: whose trouble it is, and who is told."""

import structlog
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from core import locks, sql
from orders.errors import Refusal
from payments.models import StripeStatus
from payments.signals import sessions_refused
from payments.stripe.gateway import StripeDenied, StripeRefused

log = structlog.get_logger(__name__)


class CheckoutRefused(Refusal):
    """Stripe will not take this order as it is sealed, so paying again cannot help."""

    code = "checkout_refused"


def of_one_order(error: StripeRefused | StripeDenied, seller_email: str) -> CheckoutRefused | None:
    """What to tell the buyer, if Stripe objects to something that only their order has."""
    if isinstance(error, StripeDenied):
        return None
    if error.code in ("amount_too_large", "amount_too_small") or error.param.endswith("[unit_amount]"):
        text = _("Stripe cannot take this amount. Nothing was charged. Please write to the seller at %s.")
    elif error.code == "email_invalid" or error.param == "customer_email":
        text = _(
            "Stripe does not accept your e-mail address. Nothing was charged. Cancel this order and sign in "
            "with another address, or write to the seller at %s."
        )
    else:
        return None
    # Not Stripe's words, which can quote the buyer's address.
    log.warning("stripe refused one order's session", code=error.code, param=error.param)
    return CheckoutRefused(text % seller_email)


def tell_seller(error: StripeRefused | StripeDenied) -> None:
    """Raise the alert. Only the first refusal has it mailed at once."""
    log.error("stripe refuses new sessions", reason=str(error))
    with transaction.atomic():
        status, _created = locks.locked(StripeStatus.objects.all()).get_or_create(pk=1)
        status.refusing_since, status.refusal = status.refusing_since or timezone.now(), str(error)
        status.save(update_fields=["refusing_since", "refusal"])
        sessions_refused.send(StripeStatus, since=status.refusing_since)


def clear() -> None:
    """Stripe has made a session."""
    sql.run(
        "UPDATE payments_stripestatus SET refusing_since = NULL, refusal = '' "
        "WHERE refusing_since IS NOT NULL"
    )
