"""The only module that talks to Stripe. The SDK retries nothing: callers decide what is safe to repeat."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import cache, partial
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, Generic, NotRequired, Protocol, TypedDict, TypeVar, cast

import stripe
from django.conf import settings

from core import bulkhead
from payments.providers.errors import ProviderBusy, ProviderFailed, ProviderRefused, ProviderUnavailable
from payments.providers.reports import FetchedPayment
from payments.stripe.objects import (
    UNKNOWN_TO_STRIPE,
    Account,
    Endpoint,
    Json,
    PaymentIntent,
    Session,
    StripeDispute,
    StripeRefund,
    id_of,
)
from payments.stripe.webhooks.events import EVENT_TYPES

if TYPE_CHECKING:  # The SDK loads a module only when it is first used, and these are large.
    from stripe import params as sdk
    from stripe._v1_services import V1Services
    from stripe.params.checkout import SessionCreateParams as SessionCreateParams
    from stripe.params.checkout import SessionListParams
    from stripe.params.radar import EarlyFraudWarningListParams

    BalanceFilters = sdk.BalanceTransactionListParams
    CustomerParams = sdk.CustomerCreateParams
    EndpointChanges = sdk.WebhookEndpointUpdateParams

stripe.enable_telemetry = False

API_VERSION: str = stripe.api_version
SIGNATURE_TOLERANCE = 300
PAGE_SIZE = 100
INTENT_PARTS = ["latest_charge.balance_transaction", "review"]
BUSY_PAUSE = 0.2
LONGEST_MESSAGE = 600
_SECRET = re.compile(r"\b([prs]k_(?:test|live)_|whsec_)[\w*+/=-]+")
Answer = TypeVar("Answer")


class StripeUnavailable(ProviderUnavailable):
    pass


class StripeNotCalled(StripeUnavailable, ProviderBusy, bulkhead.NotCalled):
    """Too many calls are waiting for Stripe already. Nothing was sent."""


class StripeBusy(StripeUnavailable, ProviderBusy):
    """A call with the same idempotency key is still running."""


class StripeFailed(StripeUnavailable, ProviderFailed):
    """Stripe answered 500. The outcome is unknown, and the same key replays the 500 for a day."""


class StripeDenied(StripeUnavailable):
    """The key is revoked or lacks a permission. Nothing was done, and work waits until that is mended."""


class StripeRefused(ProviderRefused):
    def __init__(self, code: str, message: str, param: str = "") -> None:
        super().__init__(message)
        self.code, self.param = code, param


class StripeMissing(StripeRefused):
    pass


@cache
def _client_for(key: str, address: str, timeout: float) -> stripe.StripeClient:
    return stripe.StripeClient(
        key,
        base_addresses={"api": address} if address else None,
        max_network_retries=0,
        http_client=stripe.RequestsClient(timeout=timeout),
    )


@contextmanager
def _stripe() -> Iterator[V1Services]:
    client = _client_for(settings.STRIPE_SECRET_KEY, settings.STRIPE_API_BASE, settings.STRIPE_TIMEOUT)
    try:
        with bulkhead.calling("Stripe"):
            yield client.v1
    except bulkhead.NotCalled as error:
        raise StripeNotCalled(str(error)) from None
    except stripe.StripeError as error:
        # Not chained: the SDK's text for a bad key quotes part of the key.
        raise _translated(error) from None


def _translated(error: stripe.StripeError) -> Exception:
    status, code = error.http_status, (error.error and error.error.code) or ""
    if status == HTTPStatus.NOT_FOUND and code == "resource_missing":
        return StripeMissing(code, _words(error))
    if isinstance(error, stripe.InvalidRequestError | stripe.CardError) and status != HTTPStatus.NOT_FOUND:
        return StripeRefused(code, _words(error), (error.error and error.error.param) or "")
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return StripeDenied(f"Stripe answered {status}: {_words(error)}")
    if status is None:
        return StripeUnavailable("Stripe did not answer.")
    kinds = {HTTPStatus.CONFLICT.value: StripeBusy, HTTPStatus.INTERNAL_SERVER_ERROR.value: StripeFailed}
    return kinds.get(status, StripeUnavailable)(f"Stripe answered {status} ({code or type(error).__name__}).")


def _words(error: stripe.StripeError) -> str:
    """Stripe's own message, on one line and without the parts of a key that it quotes."""
    return " ".join(_SECRET.sub(r"\1[hidden]", error.user_message or "").split())[:LONGEST_MESSAGE]


def _plain(stripe_object: stripe.StripeObject) -> Json:
    return stripe_object.to_dict(for_json=True)


def is_signed(body: str, header: str, secret: str) -> bool:
    """Whether Stripe signed this body in the last five minutes. The SDK's error holds the body: drop it."""
    try:
        stripe.WebhookSignature.verify_header(body, header, secret, SIGNATURE_TOLERANCE)
    except stripe.SignatureVerificationError:
        return False
    return True


def account_id() -> str:
    with _stripe() as api:
        return api.accounts.retrieve_current().id


def read_account() -> Account:
    with _stripe() as api:
        account = api.accounts.retrieve_current()
    date = account.last_response and account.last_response.headers.get("Date")
    return Account(getattr(account, "charges_enabled", None), parsedate_to_datetime(date) if date else None)


def _create(send: Callable[[V1Services], stripe.StripeObject]) -> Json:
    """A double click sends one key twice. The second call waits a moment for the first and gets its answer.

    It keeps its place in the bulkhead meanwhile, since waiting takes a thread too.
    """
    deadline = time.monotonic() + bulkhead.PATIENCE
    with _stripe() as api:
        while True:
            try:
                return _plain(send(api))
            except stripe.APIError as error:
                if error.http_status != HTTPStatus.CONFLICT or time.monotonic() >= deadline:
                    raise
            time.sleep(BUSY_PAUSE)


def create_session(params: SessionCreateParams, idempotency_key: str) -> Session:
    created = _create(lambda api: api.checkout.sessions.create(params, {"idempotency_key": idempotency_key}))
    return Session.from_stripe(created)


def create_customer(params: CustomerParams, idempotency_key: str) -> str:
    return id_of(_create(lambda api: api.customers.create(params, {"idempotency_key": idempotency_key})))


def create_intent(params: Json, idempotency_key: str) -> Json:
    stored = cast("sdk.PaymentIntentCreateParams", params)
    return _create(lambda api: api.payment_intents.create(stored, {"idempotency_key": idempotency_key}))


def cancel_intent(payment_id: str) -> Json:
    with _stripe() as api:
        return _plain(api.payment_intents.cancel(payment_id))


def read_bare_intent(payment_id: str) -> Json | None:
    with suppress(StripeMissing), _stripe() as api:
        return _plain(api.payment_intents.retrieve(payment_id))
    return None


def confirm_intent(payment_id: str) -> Json:
    """A declined card raises `StripeRefused`."""
    with _stripe() as api:
        return _plain(api.payment_intents.confirm(payment_id, {"off_session": True}))


def read_session_with_card(session_id: str) -> Json:
    """Empty if Stripe does not know it."""
    cards = ["payment_intent.payment_method", "setup_intent.payment_method"]
    with suppress(StripeMissing), _stripe() as api:
        return _plain(api.checkout.sessions.retrieve(session_id, {"expand": cards}))
    return {}


def read_card(card_id: str) -> Json:
    with suppress(StripeMissing), _stripe() as api:
        return _plain(api.payment_methods.retrieve(card_id))
    return {}


def detach_card(card_id: str) -> None:
    """Nobody can charge it afterwards. Stripe refuses to detach a card twice."""
    try:
        with _stripe() as api:
            api.payment_methods.detach(card_id)
    except StripeRefused:
        if read_card(card_id).get("customer"):
            raise


def read_session(session_id: str) -> Session:
    try:
        with _stripe() as api:
            found = api.checkout.sessions.retrieve(session_id, {"expand": ["payment_intent"]})
    except StripeMissing:
        return Session.from_stripe({"id": session_id, "status": UNKNOWN_TO_STRIPE})
    return Session.from_stripe(_plain(found))


def expire_session(session_id: str) -> Session:
    """Give the session once it can no longer be paid: expired, or complete if the buyer was quicker."""
    try:
        with _stripe() as api:
            return Session.from_stripe(_plain(api.checkout.sessions.expire(session_id)))
    except StripeRefused:
        return read_session(session_id)


def session_of(payment_id: str) -> Session | None:
    try:
        found = SESSIONS.page({"payment_intent": payment_id, "expand": ["data.payment_intent"]}).items
    except StripeMissing:
        return None
    return Session.from_stripe(found[0]) if found else None


def payment_id_of(charge_id: str) -> str:
    with suppress(StripeMissing), _stripe() as api:
        return id_of(_plain(api.charges.retrieve(charge_id)).get("payment_intent"))
    return ""


def _with_fees_if_allowed(read: Callable[[list[str]], Answer]) -> Answer:
    """A restricted key may not be allowed to read balance transactions. No sale needs its fee."""
    try:
        return read(INTENT_PARTS)
    except StripeDenied:
        return read([part.removesuffix(".balance_transaction") for part in INTENT_PARTS])


def intents_made(created: Window, after: str) -> Page:
    def read(parts: list[str]) -> Page:
        return PAYMENT_INTENTS.page({"created": created, "expand": [f"data.{part}" for part in parts]}, after)

    return _with_fees_if_allowed(read)


def _expanded_intent(payment_id: str, parts: list[str]) -> Json:
    with _stripe() as api:
        return _plain(api.payment_intents.retrieve(payment_id, {"expand": parts}))


def read_intent(payment_id: str, known_review: str = "") -> PaymentIntent | None:
    try:
        intent = dict(_with_fees_if_allowed(partial(_expanded_intent, payment_id)))
    except StripeMissing:
        return None
    charge = intent.get("latest_charge")
    review = intent.get("review") or (isinstance(charge, dict) and charge.get("review")) or known_review
    if review and isinstance(review, str):
        with _stripe() as api:
            intent["review"] = _plain(api.reviews.retrieve(review))
    return PaymentIntent.from_stripe(intent)


def read_payment(payment_id: str, began_at: datetime, known_review: str = "") -> FetchedPayment:
    intent = read_intent(payment_id, known_review)
    if intent is None:
        return FetchedPayment(payment_id, began_at, None)
    # Each of these names its charge, but need not name the PaymentIntent.
    charge = intent.charge_id
    refunds = REFUNDS.every({"charge": charge} if charge else {"payment_intent": payment_id})
    disputes = DISPUTES.every({"charge": charge} if charge else {"payment_intent": payment_id})
    warnings = FRAUD_WARNINGS.every({"charge": charge} if charge else {"payment_intent": payment_id})
    return FetchedPayment(
        payment_id,
        began_at,
        intent,
        refunds=tuple(map(StripeRefund.from_stripe, refunds)),
        disputes=tuple(map(StripeDispute.from_stripe, disputes)),
        fraud_warnings=tuple(item["id"] for item in warnings),
    )


def cash_movements(customer_id: str) -> list[Json]:
    """Oldest first."""
    movements: list[Json] = []
    params: sdk.CustomerCashBalanceTransactionListParams = {"limit": PAGE_SIZE}
    with _stripe() as api:
        for movement in api.customers.cash_balance_transactions.list(customer_id, params).auto_paging_iter():
            movements.insert(0, _plain(movement))
    return movements


def create_refund(payment_id: str, stripe_amount: int, intent_id: str) -> None:
    params: sdk.RefundCreateParams = {
        "payment_intent": payment_id,
        "amount": stripe_amount,
        "metadata": {"domainseal_refund": intent_id},
    }
    with _stripe() as api:
        api.refunds.create(params, {"idempotency_key": intent_id})


def read_payout(payout_id: str) -> Json | None:
    with suppress(StripeMissing), _stripe() as api:
        return _plain(api.payouts.retrieve(payout_id))
    return None


def webhook_endpoints() -> list[Json]:
    return list(WEBHOOK_ENDPOINTS.every({}))


def create_endpoint(url: str, metadata: dict[str, str], idempotency_key: str) -> tuple[Endpoint, str]:
    """Give the new endpoint and its signing secret, which no other call returns."""
    params: sdk.WebhookEndpointCreateParams = {
        "url": url,
        "enabled_events": [*EVENT_TYPES],
        "api_version": cast(Any, API_VERSION),  # The SDK lists the versions, but types its own as any text.
        "description": "DomainSeal",
        "metadata": metadata,
    }
    with _stripe() as api:
        created = api.webhook_endpoints.create(params, {"idempotency_key": idempotency_key})
    return Endpoint.from_stripe(_plain(created)), getattr(created, "secret", None) or ""


def update_endpoint(endpoint_id: str, changes: EndpointChanges) -> None:
    with _stripe() as api:
        api.webhook_endpoints.update(endpoint_id, changes)


def delete_endpoint(endpoint_id: str) -> None:
    with _stripe() as api:
        api.webhook_endpoints.delete(endpoint_id)


@dataclass(frozen=True)
class Page:
    items: list[Json]
    has_more: bool


class _Paging(TypedDict):
    limit: NotRequired[int]
    starting_after: NotRequired[str]


Filters = TypeVar("Filters", bound=_Paging)
_Filters_contra = TypeVar("_Filters_contra", contravariant=True)


class _ListService(Protocol[_Filters_contra]):
    def list(self, params: _Filters_contra) -> stripe.StripeObject: ...


@dataclass(frozen=True)
class ListEndpoint(Generic[Filters]):
    """One of Stripe's lists, newest first, with the SDK's type for its filters."""

    service: Callable[[V1Services], _ListService[Filters]]

    def page(self, filters: Filters, after: str = "") -> Page:
        params = copy(filters)
        if "limit" not in params:
            params["limit"] = PAGE_SIZE
        if after:
            params["starting_after"] = after
        with _stripe() as api:
            listed = _plain(self.service(api).list(params))
        return Page(listed["data"], listed["has_more"] and bool(listed["data"]))

    def every(self, filters: Filters) -> Iterator[Json]:
        after = ""
        while True:
            current = self.page(filters, after)
            yield from current.items
            if not current.has_more:
                return
            after = current.items[-1]["id"]


SESSIONS: ListEndpoint[SessionListParams] = ListEndpoint(lambda api: api.checkout.sessions)
PAYMENT_INTENTS: ListEndpoint[sdk.PaymentIntentListParams] = ListEndpoint(lambda api: api.payment_intents)
CHARGES: ListEndpoint[sdk.ChargeListParams] = ListEndpoint(lambda api: api.charges)
BALANCE_TRANSACTIONS: ListEndpoint[sdk.BalanceTransactionListParams] = ListEndpoint(
    lambda api: api.balance_transactions
)
PAYOUTS: ListEndpoint[sdk.PayoutListParams] = ListEndpoint(lambda api: api.payouts)
REFUNDS: ListEndpoint[sdk.RefundListParams] = ListEndpoint(lambda api: api.refunds)
DISPUTES: ListEndpoint[sdk.DisputeListParams] = ListEndpoint(lambda api: api.disputes)
FRAUD_WARNINGS: ListEndpoint[EarlyFraudWarningListParams] = ListEndpoint(
    lambda api: api.radar.early_fraud_warnings
)
REVIEWS: ListEndpoint[sdk.ReviewListParams] = ListEndpoint(lambda api: api.reviews)
SETUP_INTENTS: ListEndpoint[sdk.SetupIntentListParams] = ListEndpoint(lambda api: api.setup_intents)
EVENTS: ListEndpoint[sdk.EventListParams] = ListEndpoint(lambda api: api.events)
WEBHOOK_ENDPOINTS: ListEndpoint[sdk.WebhookEndpointListParams] = ListEndpoint(
    lambda api: api.webhook_endpoints
)


class Window(TypedDict):
    """The `created` filter, for which the SDK has a type of its own in each list."""

    gt: NotRequired[int]
    gte: NotRequired[int]
    lt: NotRequired[int]
    lte: NotRequired[int]
