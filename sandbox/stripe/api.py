"""The part of Stripe's HTTP API that a shop needs."""

from collections.abc import Callable
from email.utils import formatdate
from functools import partial

from sandbox.http import Json, Refusal, Request, Response, Route
from sandbox.stripe import Event, Stripe, objects, params
from sandbox.stripe.errors import StripeRefusal
from sandbox.stripe.expanding import FIELD_KINDS, expand, fields_of
from sandbox.stripe.idempotency import IdempotencyKeys
from sandbox.stripe.lists import COLLECTIONS, list_of, page

Call = tuple[str, str, str, Json, Callable[..., Json]]
"""Method, path, the kind of object that is answered, the parameters' shape, and the action."""

CASH_TRANSACTION = "customer_cash_balance_transaction"


class Api:
    def __init__(self, stripe: Stripe) -> None:
        self._stripe = stripe
        self.keys = IdempotencyKeys(stripe)
        self.shapes: dict[tuple[str, str], Json] = {}
        calls = [*self._account_calls(), *self._payment_calls(), *self._customer_calls()]
        for kind, (path, shape) in COLLECTIONS.items():
            calls += [
                ("GET", path, f"list:{kind}", shape, partial(list_of, stripe, kind, path)),
                ("GET", path + "/{id}", kind, params.RETRIEVE, partial(self._retrieve, kind)),
            ]
        self.routes = [self._route(*call) for call in calls]

    def _account_calls(self) -> list[Call]:
        endpoints, endpoint = "/v1/webhook_endpoints", "webhook_endpoint"
        return [
            ("GET", "/v1/account", "account", params.RETRIEVE, self._account),
            ("GET", "/v1/balance", "balance", params.RETRIEVE, self._balance),
            ("POST", "/v1/payouts", "payout", params.CREATE_PAYOUT, self._pay_out),
            ("GET", endpoints, f"list:{endpoint}", params.PAGE, self._endpoints),
            ("POST", endpoints, endpoint, params.CREATE_ENDPOINT, self._stripe.create_endpoint),
            ("GET", endpoints + "/{id}", endpoint, params.RETRIEVE, self._endpoint),
            ("POST", endpoints + "/{id}", endpoint, params.UPDATE_ENDPOINT, self._update),
            ("DELETE", endpoints + "/{id}", endpoint, {}, self._delete),
        ]

    def _payment_calls(self) -> list[Call]:
        stripe, nothing = self._stripe, params.RETRIEVE
        sessions, session = "/v1/checkout/sessions", "checkout.session"
        intents, intent = "/v1/payment_intents", "payment_intent"
        applying = intents + "/{id}/apply_customer_balance"
        return [
            ("POST", sessions, session, params.CREATE_SESSION, stripe.create_session),
            ("POST", sessions + "/{id}/expire", session, nothing, _by_id(stripe.expire)),
            ("POST", intents, intent, params.CREATE_INTENT, stripe.create_intent),
            ("POST", intents + "/{id}/confirm", intent, params.CONFIRM_INTENT, stripe.confirm_intent),
            ("POST", intents + "/{id}/cancel", intent, params.CANCEL_INTENT, _by_id(stripe.cancel_intent)),
            ("POST", applying, intent, params.APPLY_CASH_BALANCE, stripe.apply_cash_balance),
            ("POST", "/v1/refunds", "refund", params.CREATE_REFUND, self._refund),
            ("POST", "/v1/refunds/{id}/cancel", "refund", nothing, _by_id(stripe.cancel_refund)),
            ("POST", "/v1/test_helpers/refunds/{id}/expire", "refund", nothing, _by_id(stripe.expire_refund)),
        ]

    def _customer_calls(self) -> list[Call]:
        stripe, nothing = self._stripe, params.RETRIEVE
        one, card = "/v1/customers/{id}", "/v1/payment_methods/{id}"
        cards, movements = one + "/payment_methods", one + "/cash_balance_transactions"
        list_cards = partial(self._list_for_customer, "payment_method", cards)
        list_movements = partial(self._list_for_customer, CASH_TRANSACTION, movements)
        funding = "/v1/test_helpers/customers/{id}/fund_cash_balance"
        return [
            ("POST", "/v1/customers", "customer", params.CUSTOMER, stripe.create_customer),
            ("POST", one, "customer", params.CUSTOMER, stripe.update_customer),
            ("DELETE", one, "customer", {}, _by_id(stripe.delete_customer)),
            ("GET", one + "/cash_balance", "cash_balance", nothing, _by_id(stripe.cash_balance)),
            ("POST", one + "/cash_balance", "cash_balance", params.UPDATE_CASH_BALANCE, self._set_mode),
            ("GET", movements, f"list:{CASH_TRANSACTION}", params.PAGE, list_movements),
            ("GET", movements + "/{transaction}", CASH_TRANSACTION, nothing, self._cash_transaction),
            ("POST", funding, CASH_TRANSACTION, params.FUND_CASH_BALANCE, self._fund),
            ("GET", cards, "list:payment_method", params.LIST_CARDS, list_cards),
            ("GET", card, "payment_method", nothing, partial(self._retrieve, "payment_method")),
            ("POST", card + "/attach", "payment_method", params.ATTACH_CARD, _by_id(stripe.attach_card)),
            ("POST", card + "/detach", "payment_method", nothing, _by_id(stripe.detach_card)),
        ]

    def _route(self, method: str, path: str, kind: str, shape: Json, action: Callable[..., Json]) -> Route:
        def handler(request: Request, **ids: str) -> Response:
            key = request.headers.get("Authorization", "").removeprefix("Bearer ")
            if not key.startswith(("sk_test_", "rk_test_")):
                raise StripeRefusal("Invalid API Key provided. The sandbox takes any test key.", 401)
            self._require(key, kind.removeprefix("list:"), "read" if method == "GET" else "write")
            self._stripe.reads += method == "GET"
            given = params.parse(request.params, shape)
            expansions = [fields_of(kind, dotted) for dotted in given.pop("expand", [])]
            for field in (field for fields in expansions for field in fields):
                self._require(key, FIELD_KINDS.get(field, field), "read")
            # From here on the work has begun, so a refusal too is saved under the idempotency key.
            try:
                result = action(given, **ids)
                for fields in expansions:
                    result = expand(self._stripe, result, fields)
                date = formatdate(self._stripe.now(), usegmt=True)
                response = Response.json(result, headers={"Request-Id": objects.new_id("req"), "Date": date})
            except Refusal as refusal:
                response = refusal.response
            self.keys.save(request, response)
            return response

        self.shapes[method, path] = shape
        return method, path, handler

    def _require(self, key: str, kind: str, access: str) -> None:
        """As at Stripe, a refusal quotes both ends of the key."""
        quoted = f"{key[:8]}****{key[-4:]}"
        if self._stripe.key_revoked:
            raise StripeRefusal(f"Expired API Key provided: {quoted}", 401, code="api_key_expired")
        if self._stripe.withheld & {f"{kind}:read", f"{kind}:{access}"}:
            raise StripeRefusal(f"The key '{quoted}' lacks the permission to {access} {kind} objects.", 403)

    def _account(self, given: Json) -> Json:
        stripe = self._stripe
        return objects.account(
            stripe.account_id, stripe.business_name, stripe.charges_enabled, stripe.default_currency
        )

    def _balance(self, given: Json) -> Json:
        totals = {self._stripe.default_currency: 0} | self._stripe.balance
        available = [{"currency": currency, "amount": amount} for currency, amount in totals.items()]
        pending = [each | {"amount": 0} for each in available]
        return {"object": "balance", "livemode": False, "available": available, "pending": pending}

    def _pay_out(self, given: Json) -> Json:
        return self._stripe.pay_out(**given, status="pending").subject

    def _endpoints(self, given: Json) -> Json:
        listed, limit = self._stripe.endpoints[::-1], given.get("limit", 10)
        if after := given.get("starting_after"):
            listed = listed[listed.index(self._stripe.find_endpoint(after)) + 1 :]
        return page("/v1/webhook_endpoints", [*map(_without_secret, listed[:limit])], len(listed) > limit)

    def _endpoint(self, given: Json, id: str) -> Json:
        return _without_secret(self._stripe.find_endpoint(id))

    def _update(self, given: Json, id: str) -> Json:
        return _without_secret(self._stripe.update_endpoint(id, given))

    def _delete(self, given: Json, id: str) -> Json:
        self._stripe.delete_endpoint(id)
        return {"id": id, "object": "webhook_endpoint", "deleted": True}

    def _refund(self, given: Json) -> Json:
        return self._stripe.create_refund(given)

    def _retrieve(self, kind: str, given: Json, id: str) -> Json:
        return self._stripe.ledger(kind).find(id)

    def _list_for_customer(self, kind: str, path: str, given: Json, id: str) -> Json:
        self._stripe.customers.find(id)
        return list_of(self._stripe, kind, path.format(id=id), given | {"customer": id})

    def _cash_transaction(self, given: Json, id: str, transaction: str) -> Json:
        found = self._stripe.cash_transactions.find(transaction)
        if found["customer"] != id:
            raise StripeRefusal(f"No such object: '{transaction}'", 404, code="resource_missing")
        return found

    def _set_mode(self, given: Json, id: str) -> Json:
        self._stripe.update_customer({"cash_balance": given}, id)
        return self._stripe.cash_balance(id)

    def _fund(self, given: Json, id: str) -> Json:
        funding = self._stripe.fund_customer(id, **given).subject
        if funding["currency"] == "usd" and given.get("reference", "").startswith("reversal_"):
            self._stripe.reverse_funding(funding["id"])
        return funding


def _by_id(control: Callable[..., Event | Json]) -> Callable[..., Json]:
    """The action of a control that takes an id, and the call's parameters by name."""

    def action(given: Json, id: str) -> Json:
        result = control(id, **given)
        return result.subject if isinstance(result, Event) else result

    return action


def _without_secret(endpoint: Json) -> Json:
    return {name: value for name, value in endpoint.items() if name != "secret"}
