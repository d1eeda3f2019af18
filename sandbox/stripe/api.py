"""The part of Stripe's HTTP API that a shop needs."""

from collections.abc import Callable
from email.utils import formatdate
from functools import partial
from itertools import islice

from sandbox.http import Json, Refusal, Request, Response, Route
from sandbox.stripe import Stripe, objects, params
from sandbox.stripe.errors import StripeRefusal
from sandbox.stripe.idempotency import IdempotencyKeys

EVENT_REACH = 30 * objects.DAY
END_OF_TIME = 10**18
COLLECTIONS = {
    "checkout.session": ("/v1/checkout/sessions", params.LIST_SESSIONS),
    "payment_intent": ("/v1/payment_intents", params.LIST),
    "charge": ("/v1/charges", params.LIST | {"payment_intent": params.TEXT}),
    "balance_transaction": ("/v1/balance_transactions", params.LIST),
    "refund": ("/v1/refunds", params.LIST_BY_PAYMENT),
    "dispute": ("/v1/disputes", params.LIST_BY_PAYMENT),
    "radar.early_fraud_warning": ("/v1/radar/early_fraud_warnings", params.LIST_BY_PAYMENT),
    "review": ("/v1/reviews", params.LIST),
    "event": ("/v1/events", params.LIST_EVENTS),
}
EXPANDABLE = {
    "checkout.session": {"payment_intent"},
    "payment_intent": {"latest_charge", "review"},
    "charge": {"payment_intent", "balance_transaction", "review"},
    "refund": {"payment_intent", "charge", "balance_transaction", "failure_balance_transaction"},
    "dispute": {"payment_intent", "charge"},
    "radar.early_fraud_warning": {"payment_intent", "charge"},
    "review": {"payment_intent", "charge"},
}
FIELD_KINDS = {"latest_charge": "charge", "failure_balance_transaction": "balance_transaction"}


class Api:
    def __init__(self, stripe: Stripe) -> None:
        self._stripe = stripe
        self.keys = IdempotencyKeys(stripe)
        sessions, one_session = "/v1/checkout/sessions", "checkout.session"
        endpoints, one_endpoint = "/v1/webhook_endpoints", "webhook_endpoint"
        self.routes = [
            self._route("GET", "/v1/account", "account", params.RETRIEVE, self._account),
            self._route("GET", endpoints, f"list:{one_endpoint}", params.PAGE, self._endpoints),
            self._route("POST", endpoints, one_endpoint, params.CREATE_ENDPOINT, stripe.create_endpoint),
            self._route("GET", endpoints + "/{id}", one_endpoint, params.RETRIEVE, self._endpoint),
            self._route("POST", endpoints + "/{id}", one_endpoint, params.UPDATE_ENDPOINT, self._update),
            self._route("DELETE", endpoints + "/{id}", one_endpoint, {}, self._delete),
            self._route("POST", sessions, one_session, params.CREATE_SESSION, stripe.create_session),
            self._route("POST", sessions + "/{id}/expire", one_session, params.RETRIEVE, self._expire),
            self._route("POST", "/v1/refunds", "refund", params.CREATE_REFUND, self._refund),
        ]
        for kind, (path, shape) in COLLECTIONS.items():
            self.routes += [
                self._route("GET", path, f"list:{kind}", shape, partial(self._list, kind)),
                self._route("GET", path + "/{id}", kind, params.RETRIEVE, partial(self._retrieve, kind)),
            ]

    def _route(self, method: str, path: str, kind: str, shape: Json, action: Callable[..., Json]) -> Route:
        def handler(request: Request, **ids: str) -> Response:
            key = request.headers.get("Authorization", "").removeprefix("Bearer ")
            if not key.startswith(("sk_test_", "rk_test_")):
                raise StripeRefusal("Invalid API Key provided. The sandbox takes any test key.", 401)
            self._require(key, kind.removeprefix("list:"), "read" if method == "GET" else "write")
            self._stripe.reads += method == "GET"
            given = params.parse(request.params, shape)
            expansions = [_expansion(kind, dotted) for dotted in given.pop("expand", [])]
            for field in (field for fields in expansions for field in fields):
                self._require(key, FIELD_KINDS.get(field, field), "read")
            # From here on the work has begun, so a refusal too is saved under the idempotency key.
            try:
                result = action(given, **ids)
                for fields in expansions:
                    result = self._expand(result, fields)
                date = formatdate(self._stripe.now(), usegmt=True)
                response = Response.json(result, headers={"Request-Id": objects.new_id("req"), "Date": date})
            except Refusal as refusal:
                response = refusal.response
            self.keys.save(request, response)
            return response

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
        return objects.account(stripe.account_id, stripe.business_name, stripe.charges_enabled)

    def _endpoints(self, given: Json) -> Json:
        listed, limit = self._stripe.endpoints[::-1], given.get("limit", 10)
        if after := given.get("starting_after"):
            listed = listed[listed.index(self._stripe.find_endpoint(after)) + 1 :]
        return _page("/v1/webhook_endpoints", [*map(_without_secret, listed[:limit])], len(listed) > limit)

    def _endpoint(self, given: Json, id: str) -> Json:
        return _without_secret(self._stripe.find_endpoint(id))

    def _update(self, given: Json, id: str) -> Json:
        return _without_secret(self._stripe.update_endpoint(id, given))

    def _delete(self, given: Json, id: str) -> Json:
        self._stripe.delete_endpoint(id)
        return {"id": id, "object": "webhook_endpoint", "deleted": True}

    def _expire(self, given: Json, id: str) -> Json:
        return self._stripe.expire(id).subject

    def _refund(self, given: Json) -> Json:
        return self._stripe.refund(**given, status=self._stripe.next_refund_status).subject

    def _retrieve(self, kind: str, given: Json, id: str) -> Json:
        return self._stripe.ledger(kind).find(id)

    def _list(self, kind: str, given: Json) -> Json:
        limit, created = given.get("limit", 10), given.get("created", {})
        older_than, newer_than = given.get("starting_after"), given.get("ending_before")
        if not 1 <= limit <= 100:
            raise StripeRefusal("The limit must be from 1 to 100.", param="limit")
        if (older_than and newer_than) or ("type" in given and "types" in given):
            raise StripeRefusal("These parameters exclude each other.", code="parameters_exclusive")
        reach = objects.now() - EVENT_REACH if kind == "event" else 0
        charge = self._stripe.charges.get(given.get("charge", ""), {})
        records = self._stripe.ledger(kind).walk(
            since=max(reach, created.get("gte", 0), created.get("gt", -1) + 1),
            until=min(created.get("lt", END_OF_TIME), created.get("lte", END_OF_TIME) + 1),
            payment_intent=given.get("payment_intent") or charge.get("payment_intent"),
            cursor=older_than or newer_than,
            backwards=not newer_than,
        )
        found = list(islice((record for record in records if _is_listed(record, given)), limit + 1))
        return _page(COLLECTIONS[kind][0], found[:limit][:: -1 if newer_than else 1], len(found) > limit)

    def _expand(self, record: Json, fields: list[str]) -> Json:
        """A copy with the ids along `fields` replaced by their objects."""
        if not fields or not (value := record.get(fields[0])):
            return record
        field, *rest = fields
        if isinstance(value, list):
            return record | {field: [self._expand(each, rest) for each in value]}
        if isinstance(value, str):
            value = self._stripe.ledger(FIELD_KINDS.get(field, field)).find(value)
        return record | {field: self._expand(value, rest)}


def _expansion(kind: str, dotted: str) -> list[str]:
    fields = dotted.split(".")
    if len(fields) > 4:
        raise StripeRefusal(f"You cannot expand more than 4 levels of a property ({dotted}).")
    for field in fields:
        if kind.startswith("list:") and field == "data":
            kind = kind.removeprefix("list:")
        elif field in EXPANDABLE.get(kind, ()):
            kind = FIELD_KINDS.get(field, field)
        else:
            raise StripeRefusal(f"This property cannot be expanded ({dotted}).")
    return fields


def _is_listed(record: Json, given: Json) -> bool:
    return (
        record.get("open", True)  # Closed reviews can be retrieved, but are never listed.
        and all(record[name] == given[name] for name in ("status", "charge", "type") if name in given)
        and ("types" not in given or record["type"] in given["types"])
    )


def _without_secret(endpoint: Json) -> Json:
    return {name: value for name, value in endpoint.items() if name != "secret"}


def _page(url: str, data: list[Json], has_more: bool) -> Json:
    return {"object": "list", "url": url, "data": data, "has_more": has_more}
