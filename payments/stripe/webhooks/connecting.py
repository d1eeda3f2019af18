"""Creating the webhook endpoint, or mending it. Each step leaves events flowing, so any run can be repeated.

Stripe gives a secret only with a new endpoint, and changes a version only by replacement. So a replacement
takes two runs: the first adds an endpoint beside the old one, and the second removes the old one once the
running shop has accepted an event from the new.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import uuid4

from django.conf import settings

from core import locks
from payments.stripe import gateway
from payments.stripe.account import current_shop
from payments.stripe.objects import Endpoint
from payments.stripe.webhooks import endpoint, round_trip
from payments.stripe.webhooks.events import EVENT_TYPES

MOST_ENDPOINTS = 16
TRIES = 3
DASHBOARD = "https://dashboard.stripe.com/webhooks"


class CannotConnect(Exception):
    pass


def connect(wait: float) -> Iterator[str]:
    """Yield each thing that was done as soon as it is, so that no later failure hides a new secret."""
    # The sandbox runs on this machine, and does reach a local address.
    if endpoint.is_local() and not settings.STRIPE_API_BASE:
        raise CannotConnect(_out_of_reach())
    with _alone():
        ours = endpoint.look()
        current = [each for each in ours if each.api_version == gateway.API_VERSION]
        outdated = [each for each in ours if each not in current]
        # A spare stays as it is while another works: the shop may no longer have its secret.
        kept = max(current or outdated, key=_fitness, default=None)
        if kept:
            yield from _mend(kept)
        if not current:
            yield from _create(replacing=kept)
        elif kept and not settings.STRIPE_WEBHOOK_SECRETS:
            yield f"STRIPE_WEBHOOK_SECRET is not set. The secret of {kept.id} is shown at {DASHBOARD}"
        elif outdated:
            yield from _retire(outdated, wait)
        for spare in current:
            if spare is not kept:
                yield f"{spare.id} is a second endpoint for this shop. One is enough: see {DASHBOARD}"
        endpoint.look_if_possible()


def _out_of_reach() -> str:
    problem = f"Stripe cannot reach {endpoint.address()}, so nothing was changed."
    if settings.LIVE:
        return f"{problem} Set SITE_URL to the shop's public address."
    return (
        f"{problem} Set SITE_URL to a public address, or keep this running and set STRIPE_WEBHOOK_SECRET "
        f"to the secret that it prints:\n{endpoint.listen_command()}"
    )


@contextmanager
def _alone() -> Iterator[None]:
    """Two runs could each find no endpoint, and each make one. The lock ends with the connection."""
    if not locks.try_to_hold("connect"):
        raise CannotConnect("Another `domainseal connect` is running. Nothing was changed.")
    try:
        yield
    finally:
        locks.release("connect")


def _fitness(candidate: Endpoint) -> tuple[bool, ...]:
    return (
        endpoint.points_here(candidate),
        candidate.is_enabled,
        not endpoint.missing_events(candidate.events),
    )


def _mend(drifted: Endpoint) -> Iterator[str]:
    changes: gateway.EndpointChanges = {}
    done = []
    if not endpoint.points_here(drifted):
        changes["url"] = endpoint.address()
        done.append(f"Moved {drifted.id} from {drifted.url} to {endpoint.address()}")
    if missing := endpoint.missing_events(drifted.events):
        changes["enabled_events"] = [*EVENT_TYPES]
        done.append(f"Added events to {drifted.id}: {', '.join(missing)}")
    if not drifted.is_enabled:
        changes["disabled"] = False
        done.append(f"Enabled {drifted.id}.")
    if changes:
        gateway.update_endpoint(drifted.id, {**changes, "metadata": _metadata()})
    yield from done or [f"{drifted.id} sends every event that the shop needs to {drifted.url}"]


def _create(replacing: Endpoint | None) -> Iterator[str]:
    if replacing:
        version = replacing.api_version or "the account's default"
        yield f"Its API version is {version}, which cannot be changed, so it needs a replacement."
    created, secret = _new_endpoint()
    yield f"Created {created.id} for {created.url} with API version {created.api_version}."
    if not secret:
        yield f"Its signing secret is shown at {DASHBOARD}"
    if replacing:
        yield "Add its secret to the one that the shop has, after a comma, and restart the shop."
        yield "Then run `domainseal connect` again to remove the old endpoint, which works until then."
    else:
        yield "Put its secret in the shop's settings, start or restart the shop, and run `domainseal doctor`."
    if secret:
        # The secrets that the shop has already are not for printing.
        yield f"The new secret: {secret}" if replacing else f"STRIPE_WEBHOOK_SECRET={secret}"


def _new_endpoint() -> tuple[Endpoint, str]:
    """Asking again with the same key brings back a reply that was lost, and makes no second endpoint."""
    key = f"endpoint_{uuid4().hex}"
    for _try in range(TRIES):
        try:
            return gateway.create_endpoint(endpoint.address(), _metadata(), key)
        except gateway.StripeDenied:
            raise
        except gateway.StripeUnavailable as error:
            problem = error
        except gateway.StripeRefused as refusal:
            is_full = len(gateway.webhook_endpoints()) >= MOST_ENDPOINTS
            advice = f" Delete an endpoint that you no longer use at {DASHBOARD}" if is_full else ""
            raise CannotConnect(f"Stripe refused to create the endpoint: {refusal}{advice}") from None
    raise CannotConnect(f"{problem} The endpoint may have been created. It is safe to run this again.")


def _retire(outdated: list[Endpoint], wait: float) -> Iterator[str]:
    if not _replacement_is_heard(outdated, wait):
        raise CannotConnect(
            f"Kept the old endpoint {', '.join(each.id for each in outdated)}, since the shop did not "
            "process an event from the new one. Have both secrets in STRIPE_WEBHOOK_SECRET, restart the "
            f"shop, and run this again. The secret is shown at {DASHBOARD}"
        )
    for old in outdated:
        gateway.delete_endpoint(old.id)
        yield f"Removed the old endpoint {old.id}. Its secret can be taken out of STRIPE_WEBHOOK_SECRET."


def _replacement_is_heard(outdated: list[Endpoint], wait: float) -> bool:
    trip = round_trip.start()
    if not trip.wait(wait, gateway.API_VERSION):
        return False
    # An endpoint with no version sends the account's default, which listed events have. That may be ours.
    unpinned = sum(old.is_enabled and not old.api_version for old in outdated)
    if unpinned and (trip.listed_event() or {}).get("api_version") in (gateway.API_VERSION, None):
        return trip.wait(wait, gateway.API_VERSION, endpoints=unpinned + 1)
    return True


def _metadata() -> dict[str, str]:
    return {"domainseal_shop": str(current_shop().uuid)}
