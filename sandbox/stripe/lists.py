"""Lists: their filters and pages."""

from itertools import islice

from sandbox.http import Json
from sandbox.stripe import Stripe, objects, params
from sandbox.stripe.errors import StripeRefusal

EVENT_REACH = 30 * objects.DAY
END_OF_TIME = 10**18
COLLECTIONS = {
    "checkout.session": ("/v1/checkout/sessions", params.LIST_SESSIONS),
    "payment_intent": ("/v1/payment_intents", params.LIST_BY_CUSTOMER),
    "setup_intent": ("/v1/setup_intents", params.LIST_BY_CUSTOMER),
    "charge": ("/v1/charges", params.LIST_BY_CUSTOMER | {"payment_intent": params.TEXT}),
    "customer": ("/v1/customers", params.LIST | {"email": params.TEXT}),
    "balance_transaction": ("/v1/balance_transactions", params.LIST_BALANCE),
    "payout": ("/v1/payouts", params.LIST_PAYOUTS),
    "refund": ("/v1/refunds", params.LIST_BY_PAYMENT),
    "dispute": ("/v1/disputes", params.LIST_BY_PAYMENT),
    "radar.early_fraud_warning": ("/v1/radar/early_fraud_warnings", params.LIST_BY_PAYMENT),
    "review": ("/v1/reviews", params.LIST),
    "event": ("/v1/events", params.LIST_EVENTS),
}
EXACT_FILTERS = ("status", "charge", "type", "email", "source")
EXCLUSIVE = [{"starting_after", "ending_before"}, {"type", "types"}, {"payout", "source"}]


def list_of(stripe: Stripe, kind: str, url: str, given: Json) -> Json:
    limit, newer_than = given.get("limit", 10), given.get("ending_before")
    if not 1 <= limit <= 100:
        raise StripeRefusal("The limit must be from 1 to 100.", param="limit")
    if any(pair <= given.keys() for pair in EXCLUSIVE):
        raise StripeRefusal("These parameters exclude each other.", code="parameters_exclusive")
    for name in given.keys() & {"customer", "payout"}:
        if given[name] not in stripe.ledger(name):
            raise StripeRefusal(f"No such {name}: '{given[name]}'", code="resource_missing", param=name)
    if payout := stripe.payouts.get(given.get("payout", "")):
        if not payout["automatic"]:
            raise StripeRefusal("Only an automatic payout can list its transactions.", param="payout")
        if payout["reconciliation_status"] != "completed":
            return page(url, [], has_more=False)
    created = _span(given.get("created", {}))
    charge = stripe.charges.get(given.get("charge", ""), {})
    records = stripe.ledger(kind).walk(
        since=max(created.start, objects.now() - EVENT_REACH if kind == "event" else 0),
        until=created.stop,
        payment_intent=given.get("payment_intent") or charge.get("payment_intent"),
        cursor=given.get("starting_after") or newer_than,
        backwards=not newer_than,
    )
    if customer := given.get("customer"):
        records = (each for each in records if each.get("customer") == customer)
    if payout:
        records = (each for each in records if stripe.state.paid_out_in.get(each["id"]) == payout["id"])
    found = list(islice((record for record in records if _is_listed(record, given)), limit + 1))
    return page(url, found[:limit][:: -1 if newer_than else 1], len(found) > limit)


def page(url: str, data: list[Json], has_more: bool) -> Json:
    return {"object": "list", "url": url, "data": data, "has_more": has_more}


def _span(bounds: Json) -> range:
    since = max(bounds.get("gte", 0), bounds.get("gt", -1) + 1)
    return range(since, min(bounds.get("lt", END_OF_TIME), bounds.get("lte", END_OF_TIME) + 1))


def _is_listed(record: Json, given: Json) -> bool:
    """Closed reviews and deleted Customers can be retrieved, but are never listed."""
    return (
        record.get("open", True)
        and not record.get("deleted")
        and all(record.get(name) == given[name] for name in EXACT_FILTERS if name in given)
        and ("types" not in given or record["type"] in given["types"])
        and ("currency" not in given or record["currency"] == given["currency"].lower())
        and ("arrival_date" not in given or record["arrival_date"] in _span(given["arrival_date"]))
    )
