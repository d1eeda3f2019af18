import pytest
from stripe import InvalidRequestError, SignatureVerificationError, WebhookSignature

from tests.sandbox.samples import new_payment


@pytest.fixture
def paid(stripe):
    return stripe.pay(stripe.foreign_session())


def test_a_delivery_carries_a_signature_that_the_sdk_accepts(stripe, endpoint, paid):
    assert stripe.deliver(paid) == [200]
    request = endpoint.received.get_nowait()
    assert request.body == paid.body
    assert WebhookSignature.verify_header(
        paid.body.decode(), request.headers["Stripe-Signature"], "whsec_sandbox", 300
    )


@pytest.mark.parametrize("how", [{"secret": "whsec_other"}, {"at": 1000}])
def test_a_signature_can_be_made_wrong_or_stale(stripe, paid, how):
    with pytest.raises(SignatureVerificationError):
        WebhookSignature.verify_header(
            paid.body.decode(), stripe.sign(paid.body, **how), "whsec_sandbox", 300
        )


def test_an_event_is_undelivered_until_it_gets_a_2xx(stripe, endpoint, paid):
    endpoint.statuses += [503, 301, None]
    assert stripe.deliver(paid, paid, paid) == [503, 301, 0]
    assert stripe.undelivered() == [paid]
    stripe.deliver(paid)
    assert stripe.undelivered() == []


def test_an_endpoint_gives_its_secret_once_and_keeps_its_version(sdk):
    made = sdk.webhook_endpoints.create({"url": "https://shop.example/", "enabled_events": ["*"]})
    assert made.secret.startswith("whsec_")
    assert "secret" not in sdk.webhook_endpoints.retrieve(made.id)
    assert ["secret" in each for each in sdk.webhook_endpoints.list()] == [False]
    with pytest.raises(InvalidRequestError, match="api_version"):
        sdk.webhook_endpoints.update(made.id, {"api_version": "2024-06-20"})


def test_an_endpoint_gets_only_its_events_in_its_version_and_only_while_enabled(stripe, sdk, endpoint, paid):
    stripe.webhook_url = ""
    made = sdk.webhook_endpoints.create(
        {"url": endpoint.url, "enabled_events": [paid.type], "api_version": "2024-06-20"}
    )
    assert stripe.deliver(paid, stripe.expire(stripe.foreign_session())) == [200, 0]
    request = endpoint.received.get_nowait()
    assert request.json()["api_version"] == "2024-06-20"
    assert WebhookSignature.verify_header(
        request.body.decode(), request.headers["Stripe-Signature"], made.secret
    )

    sdk.webhook_endpoints.update(made.id, {"disabled": True})
    assert stripe.deliver(paid) == [0]
    assert endpoint.received.empty()


def test_the_transport_can_be_replaced(stripe, paid, monkeypatch):
    monkeypatch.setattr(stripe, "transport", lambda body, headers: 204 if body == paid.body else 400)
    assert stripe.deliver(paid, paid.with_new_id()) == [204, 400]


def test_the_background_deliverer_retries_until_it_is_heard(stripe, endpoint):
    endpoint.statuses.append(503)
    stripe.start_delivering()
    new_payment(stripe)
    first, second = (endpoint.received.get(timeout=20) for _ in range(2))
    stripe.stop_delivering()
    assert first.body == second.body
    assert stripe.undelivered() == []


def test_the_background_deliverer_gives_up_after_three_days(stripe, endpoint, frozen):
    endpoint.statuses.append(503)
    new_payment(stripe)
    frozen.shift(3 * 86_400 + 1)
    stripe.start_delivering()
    endpoint.received.get(timeout=20)
    stripe.stop_delivering()
    assert stripe.undelivered() == []


def test_a_forged_variant_leaves_the_event_and_the_books_alone(stripe, paid):
    forged = paid.altered(livemode=True, account="acct_other", amount_total=1, object={"id": "cs_other"})
    assert (forged.id, forged.payload["livemode"], forged.payload["account"]) == (paid.id, True, "acct_other")
    assert (forged.object_id, forged.subject["amount_total"]) == ("cs_other", 1)
    assert stripe.events == [paid]
    assert paid.subject["amount_total"] == stripe.sessions[paid.object_id]["amount_total"] == 2500
