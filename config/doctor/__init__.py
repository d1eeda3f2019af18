"""Checks of the set-up. Each says what it found and, if that is wrong, how to mend it."""

from collections.abc import Iterable, Iterator

from config.doctor import account, checkout, services, webhooks
from config.doctor.findings import STRIPE_ERRORS, Finding, Level


def examine(wait: float) -> Iterator[tuple[str, Finding]]:
    """Each finding with its subject, as soon as it is made. `wait` is the round trip's, in seconds."""
    key = account.key()
    yield "Stripe", key
    if key.level is Level.OK:
        yield from _about("Account", account.charges_and_clock())
        yield from _about("Key", account.permissions())
        yield from _about("Checkout", checkout.sessions())
        yield from _about("Webhook", webhooks.endpoint_and_round_trip(wait))
    else:
        yield "Stripe", Finding(Level.WARNING, "The account, Checkout and webhooks were not checked.")
    yield from _about("Mail", services.mail_server())
    yield from _about("Workers", services.workers())
    yield from _about("Backlog", services.backlog())
    yield from _about("Encryption", services.encryption_keys())
    yield from _about("Registrars", services.registrars())
    yield from _about("Marketplaces", services.marketplaces())
    yield from _about("Owner", services.owner())


def _about(subject: str, findings: Iterable[Finding]) -> Iterator[tuple[str, Finding]]:
    try:
        for finding in findings:
            yield subject, finding
    except STRIPE_ERRORS as error:
        yield subject, Finding(Level.FAILED, f"The check could not be finished. {error}")
