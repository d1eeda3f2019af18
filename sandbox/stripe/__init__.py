"""A stateful stand-in for Stripe. `api` is what the shop sees; `Stripe` is what buyers and banks do.

Each control returns its main event. The events that go with it, such as `charge.refunded`, are in
`undelivered()` too. Nothing is sent until `deliver` or `start_delivering` is called.
"""

from sandbox.stripe.bank_refunds import BankRefunds
from sandbox.stripe.checkout import Checkout
from sandbox.stripe.events import Event
from sandbox.stripe.webhooks import Webhooks

__all__ = ["Event", "Stripe"]


class Stripe(Checkout, BankRefunds, Webhooks):
    pass
