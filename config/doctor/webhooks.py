"""The endpoint as Stripe has it, and then the proof: one event, all the way from Stripe to a worker."""

from collections.abc import Iterator
from http import HTTPStatus

import httpx
from django.conf import settings

from config.doctor.findings import START_WORKERS, Finding, Level
from payments.stripe import gateway
from payments.stripe.objects import Endpoint
from payments.stripe.webhooks import endpoint, round_trip
from payments.stripe.webhooks.round_trip import Link

CONNECT = "Run: domainseal connect"
KNOCK_SECONDS = 5

BROKEN = {
    Link.STRIPE: ("Stripe: it made no event for the expired session.", "That is rare. Run doctor again."),
    Link.SIGNATURE: (
        "the signature check: a request reached the shop, and was refused.",
        "Set STRIPE_WEBHOOK_SECRET to the endpoint's secret and restart the shop. Check the web server's "
        "clock, and that the proxy leaves the body as it is.",
    ),
    Link.STORAGE: (
        "the database: an event passed the signature check, and could not be stored.",
        "Check PostgreSQL and its disk.",
    ),
    Link.WORKER: ("the worker: the event was stored, and nothing has processed it.", START_WORKERS),
}


def endpoint_and_round_trip(wait: float) -> Iterator[Finding]:
    findings = list(_set_up())
    yield from findings
    if any(finding.level is Level.FAILED for finding in findings):
        yield Finding(Level.WARNING, "The round trip was not tried.")
    else:
        yield _round_trip(wait)


def _set_up() -> Iterator[Finding]:
    url = endpoint.address()
    here = [*filter(endpoint.points_here, endpoint.look())]
    if enabled := [each for each in here if each.is_enabled]:
        yield from _drift(enabled)
    elif here:
        yield Finding(Level.FAILED, f"The endpoint {url} is disabled.", CONNECT)
    elif endpoint.is_local() and not settings.LIVE:
        yield Finding(
            Level.WARNING, f"Stripe cannot reach {url}", f"Keep running: {endpoint.listen_command()}"
        )
    else:
        yield Finding(Level.FAILED, f"Stripe has no endpoint at exactly {url}", CONNECT)
    if not settings.STRIPE_WEBHOOK_SECRETS:
        remedy = "Set STRIPE_WEBHOOK_SECRET to the one that `domainseal connect` or `stripe listen` prints."
        yield Finding(Level.FAILED, "No signing secret is set.", remedy)


def _drift(enabled: list[Endpoint]) -> Iterator[Finding]:
    if missing := endpoint.missing_events([kind for each in enabled for kind in each.events]):
        yield Finding(Level.FAILED, f"The endpoint lacks events: {', '.join(missing)}", CONNECT)
    else:
        yield Finding(Level.OK, f"{endpoint.address()} gets every event that the shop needs.")
    for each in enabled:
        if each.api_version != gateway.API_VERSION:
            version = each.api_version or "the account's default"
            found = f"The API version of {each.id} is {version}, not {gateway.API_VERSION}."
            yield Finding(Level.WARNING, found, CONNECT)


def _round_trip(wait: float) -> Finding:
    # From inside its own network a public address may not answer, and yet answer Stripe. A local one must.
    if endpoint.is_local() and (trouble := _trouble_at_the_address()):
        return _broken(*trouble)
    trip = round_trip.start()
    if trip.wait(wait):
        return Finding(
            Level.OK, "An event came from Stripe, passed the signature check and reached a worker."
        )
    if (link := trip.broken_link()) is not Link.DELIVERY:
        return _broken(*BROKEN[link])
    if trouble := _trouble_at_the_address():
        return _broken(*trouble)
    return _broken(
        f"the delivery: Stripe made the event, and it has not reached this shop in {wait} seconds.",
        "Is `stripe listen` running?"
        if endpoint.is_local()
        else "The endpoint's deliveries in Stripe's dashboard show what Stripe met. Check public DNS and any "
        "firewall or bot filter, and that no other copy of the shop answers there.",
    )


def _broken(link: str, remedy: str) -> Finding:
    return Finding(Level.FAILED, f"The round trip broke at {link}", remedy)


def _trouble_at_the_address() -> tuple[str, str] | None:
    """Knock with a GET, which the webhook refuses with 405 and does not count as a bad signature."""
    if settings.STRIPE_API_BASE and not endpoint.is_local():
        return None  # A shop that is tried against the sandbox calls nothing beyond this machine.
    url = endpoint.address()
    try:
        answer = httpx.get(url, timeout=KNOCK_SECONDS, trust_env=False)
    except httpx.TransportError as error:
        return (
            f"the address: {url} does not answer from here ({error or type(error).__name__}).",
            "Check that `domainseal serve` and any proxy run, and the address's DNS and certificate.",
        )
    if answer.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
        return None
    if answer.is_redirect:
        return (
            f"the proxy: {url} redirects, which Stripe counts as a failure.",
            "SITE_URL must be the final address, and the proxy must send X-Forwarded-Proto.",
        )
    return (
        f"the proxy: {url} answers {answer.status_code}.",
        "Check that `domainseal serve` runs, and that the proxy passes this path and the Host header to it.",
    )
