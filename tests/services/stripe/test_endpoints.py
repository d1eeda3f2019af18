"""Webhook endpoints, as `connect` makes and mends them."""

from contextlib import suppress
from uuid import uuid4

import pytest

from payments.stripe import gateway
from payments.stripe.objects import Endpoint
from payments.stripe.webhooks.events import EVENT_TYPES


def listed(endpoint):
    return [each for each in gateway.webhook_endpoints() if each["id"] == endpoint.id]


def delete(endpoint):
    with suppress(gateway.StripeMissing):
        gateway.delete_endpoint(endpoint.id)


@pytest.fixture
def create(account):
    """Each call within a test repeats the same request, with the same key."""
    key = str(uuid4())

    def create():
        made = gateway.create_endpoint(f"https://example.com/{key}/", account.metadata.as_metadata(), key)
        account.undo(delete, made[0])
        return made

    return create


def test_an_endpoint_takes_our_events_version_and_mark(account, create):
    endpoint, _ = create()
    assert sorted(endpoint.events) == sorted(EVENT_TYPES)
    assert (endpoint.api_version, endpoint.shop_uuid) == (gateway.API_VERSION, account.metadata.shop)
    assert (endpoint.is_enabled, endpoint.application) == (True, "")
    assert [*map(Endpoint.from_stripe, listed(endpoint))] == [endpoint]


def test_the_secret_comes_with_the_creation_and_its_replay_but_not_with_the_list(create):
    (endpoint, secret), (replayed, replayed_secret) = create(), create()
    # Reduced first, because a failed comparison would print the secret.
    is_given, is_replayed = secret.startswith("whsec_"), secret == replayed_secret
    is_listed = any(each.get("secret") for each in listed(endpoint))
    assert (replayed, is_given, is_replayed, is_listed) == (endpoint, True, True, False)


def test_the_address_events_and_status_can_drift_and_be_mended(create):
    endpoint, _ = create()

    def change(url, events, disabled):
        gateway.update_endpoint(endpoint.id, {"url": url, "enabled_events": events, "disabled": disabled})
        (changed,) = map(Endpoint.from_stripe, listed(endpoint))
        assert (changed.url, set(changed.events), changed.is_enabled) == (url, set(events), not disabled)

    change(f"{endpoint.url}moved/", ["charge.refunded"], disabled=True)
    change(endpoint.url, list(EVENT_TYPES), disabled=False)


def test_the_version_cannot_be_changed(create):
    endpoint, _ = create()
    with pytest.raises(gateway.StripeRefused):
        gateway.update_endpoint(endpoint.id, {"api_version": "2024-06-20"})


def test_a_deleted_endpoint_leaves_the_list(create):
    endpoint, _ = create()
    gateway.delete_endpoint(endpoint.id)
    assert len(listed(endpoint)) == 0
