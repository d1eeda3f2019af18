"""A seller at the command line, with the shop running beside them."""

import io

from django.core.management import CommandError, call_command
from django.db import connections

SITE = "https://shop.example.com"
ADDRESS = f"{SITE}/webhooks/stripe/"


def run(command):
    """Whether it succeeded, and all that it said. Events come before the wait begins, or never."""
    output = io.StringIO()
    try:
        call_command(command, wait=0, stdout=output)
    except CommandError as error:
        return False, f"{output.getvalue()}{error}"
    return True, output.getvalue()


def when_a_session_is_expired(sandbox, action):
    def act():
        try:
            action()
        finally:
            connections.close_all()

    sandbox.faults.after("POST", "/expire$", act, times=None)


def deliver(shop):
    shop.stripe.deliver(*shop.stripe.undelivered())


def keep_running(shop):
    """Stripe delivers the round trip's event, and a worker takes it."""
    when_a_session_is_expired(shop.sandbox, lambda: (deliver(shop), shop.drain("payments")))
