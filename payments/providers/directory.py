"""Every provider and channel. Their names are stored with payments and attempts, so none ever changes."""

from orders.models import Order, PaymentMethod
from payments.models import Attempt, Payment
from payments.providers.base import Channel, Provider
from payments.stripe.bank_transfer import BankTransfer
from payments.stripe.checkout import Checkout
from payments.stripe.provider import Stripe
from payments.stripe.saved_card import SavedCard
from payments.wire.provider import AwaitedWire, Wire

PROVIDERS: dict[str, Provider] = {each.name: each for each in [Stripe(), Wire()]}
CHANNELS: dict[str, Channel] = {
    each.name: each for each in [Checkout(), SavedCard(), BankTransfer(), AwaitedWire()]
}
_FOR_METHOD: dict[str, str] = {
    PaymentMethod.CARD: Checkout.name,
    PaymentMethod.BANK_TRANSFER: BankTransfer.name,
    PaymentMethod.WIRE: AwaitedWire.name,
}


def provider_of(payment: Payment) -> Provider:
    return PROVIDERS[payment.provider]


def channel_of(attempt: Attempt) -> Channel:
    return CHANNELS[attempt.channel]


def channel_for(order: Order) -> Channel:
    """The one through which the buyer pays, by the method that the order sealed."""
    return CHANNELS[_FOR_METHOD[order.payment_method]]
