"""One Stripe account: its books, settings, clock and events."""

import heapq
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from sandbox.http import Json
from sandbox.stripe import objects
from sandbox.stripe.books import Books, Delivery, Ledger
from sandbox.stripe.events import Event

A = TypeVar("A", bound="Account")
P = ParamSpec("P")
R = TypeVar("R")


def atomic(method: Callable[Concatenate[A, P], R]) -> Callable[Concatenate[A, P], R]:
    """Run under the sandbox's lock, after whatever the clock has made due."""

    @wraps(method)
    def locked(self: A, /, *args: P.args, **kwargs: P.kwargs) -> R:
        with self.lock:
            self.catch_up()
            return method(self, *args, **kwargs)

    return locked


class Account:
    def __init__(self, url: str, lock: AbstractContextManager[object]) -> None:
        self.url = url
        self.lock = lock
        self.reset()

    def reset(self) -> None:
        self.state = Books()
        self.account_id = "acct_sandbox"
        self.defaults: set[str] = set()  # Of automatic_tax, adaptive_pricing and managed_payments.
        self.makes_events = True
        self.next_refund_status = "succeeded"  # For refunds made through the API, until it is changed.
        self.reads = 0
        self.default_api_version = objects.API_VERSION  # For listed events, and an endpoint that names none.
        self.business_name = "Sandbox"
        self.charges_enabled = True
        self.methods_off: set[str] = set()  # Payment methods that the dashboard has not switched on.
        self.withheld: set[str] = set()  # What the key may not do, like "refund:write" or "charge:read".
        self.key_revoked = False
        self.clock_ahead = 0  # Seconds. It shows in `Date`, in signatures and in the check of `expires_at`.

    def now(self) -> int:
        return objects.now() + self.clock_ahead

    @atomic
    def ledger(self, kind: str) -> Ledger:
        return self.state.ledgers[kind]

    @property
    def sessions(self) -> Ledger:
        return self.ledger("checkout.session")

    @property
    def payment_intents(self) -> Ledger:
        return self.ledger("payment_intent")

    @property
    def charges(self) -> Ledger:
        return self.ledger("charge")

    @property
    def refunds(self) -> Ledger:
        return self.ledger("refund")

    @property
    def disputes(self) -> Ledger:
        return self.ledger("dispute")

    @property
    def fraud_warnings(self) -> Ledger:
        return self.ledger("radar.early_fraud_warning")

    @property
    def reviews(self) -> Ledger:
        return self.ledger("review")

    @property
    def customers(self) -> Ledger:
        return self.ledger("customer")

    @property
    def payment_methods(self) -> Ledger:
        return self.ledger("payment_method")

    @property
    def setup_intents(self) -> Ledger:
        return self.ledger("setup_intent")

    @property
    def cash_transactions(self) -> Ledger:
        return self.ledger("customer_cash_balance_transaction")

    @property
    def balance_transactions(self) -> Ledger:
        return self.ledger("balance_transaction")

    @property
    def payouts(self) -> Ledger:
        return self.ledger("payout")

    @property
    def events(self) -> list[Event]:
        return [Event.of(payload) for payload in self.ledger("event").values()]

    def product_name(self, session_id: str) -> str:
        items = self.state.session_params[session_id].get("line_items")
        return str(items[0]["price_data"]["product_data"]["name"]) if items else "Save a card"

    def charge_of(self, payment_intent: str) -> Json:
        return self.charges[self.payment_intents.find(payment_intent)["latest_charge"]]

    @atomic
    def rewrite(self, id: str, /, **fields: Any) -> None:
        """Change any object with no event, so that the API disagrees with what was announced."""
        (ledger,) = (ledger for ledger in self.state.ledgers.values() if id in ledger)
        ledger[id].update(fields)

    @atomic
    def forget(self, payment_intent: str) -> None:
        """The API no longer knows the payment, and its session reads as expired unpaid. Events stay."""
        self.payment_intents.remove(payment_intent)
        for ledger in (self.charges, self.refunds, self.disputes, self.fraud_warnings, self.reviews):
            for record in ledger.unlink(payment_intent):
                ledger.remove(record["id"])
        for session in self.sessions.unlink(payment_intent):
            session.update(status="expired", payment_status="unpaid", payment_intent=None)

    def catch_up(self) -> None:
        while self.state.expiries and self.state.expiries[0][0] <= objects.now():
            at, id = heapq.heappop(self.state.expiries)
            self._fall_due(id, at)

    def _fall_due(self, id: str, at: int) -> None:
        session = self.state.ledgers["checkout.session"].get(id)
        if session and session["status"] == "open":
            self._expire(session, at)

    def _expire(self, session: Json, at: int | None = None) -> Event:
        session.update(status="expired", url=None)
        if intent := self.state.ledgers["payment_intent"].get(session["payment_intent"]):
            intent.update(status="canceled", cancellation_reason="automatic")
        if setup := self.state.ledgers["setup_intent"].get(session.get("setup_intent", "")):
            setup.update(status="canceled", cancellation_reason="abandoned")
            self._emit("setup_intent.canceled", setup, at)
        return self._emit("checkout.session.expired", session, at)

    def _add(self, record: Json) -> Json:
        return self.state.ledgers[record["object"]].add(record)

    def _emit(self, type: str, subject: Json, at: int | None = None) -> Event:
        payload = objects.event(type, subject, at or objects.now())
        event = Event.of(payload | {"api_version": self.default_api_version})
        if self.makes_events:
            self._add(event.payload)
            self.state.deliveries[event.id] = Delivery(event)
        return event
