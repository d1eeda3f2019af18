"""An order that is paid by bank transfer through Stripe."""

from tests.seller.choices import choose
from tests.support.shop import NAME


def transfer_order(shop, name=NAME, email="buyer@example.com", currency="EUR"):
    choose(bank_transfer=True)
    shop.list(name, currency=currency)
    order = shop.order(name, email, payment_method="bank_transfer")
    shop.catch_up()
    return order


def send(shop, order, minor=None, **how):
    """The buyer's bank sends this much, by default what remains, and Stripe announces it."""
    shop.stripe.fund(shop.session(order), minor, **how)
    shop.catch_up()
