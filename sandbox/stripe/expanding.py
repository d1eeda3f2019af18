"""The `expand` parameter, which puts an object in the place of its id."""

from sandbox.http import Json
from sandbox.stripe import Stripe
from sandbox.stripe.errors import StripeRefusal

SOURCE_KINDS = ("charge", "refund", "dispute", "payout", "customer_cash_balance_transaction")
EXPANDABLE = {
    "checkout.session": {"payment_intent", "setup_intent", "customer"},
    "payment_intent": {"latest_charge", "review", "customer", "payment_method"},
    "setup_intent": {"customer", "payment_method"},
    "charge": {"payment_intent", "balance_transaction", "review", "customer"},
    "customer": {"cash_balance"},
    "payment_method": {"customer"},
    "customer_cash_balance_transaction": {"customer"},
    "balance_transaction": {"source"},
    "payout": {"balance_transaction", "failure_balance_transaction"},
    "refund": {"payment_intent", "charge", "balance_transaction", "failure_balance_transaction"},
    "dispute": {"payment_intent", "charge"},
    "radar.early_fraud_warning": {"payment_intent", "charge"},
    "review": {"payment_intent", "charge"},
}
EXPANDABLE["source"] = {field for kind in SOURCE_KINDS for field in EXPANDABLE[kind]}
FIELD_KINDS = {"latest_charge": "charge", "failure_balance_transaction": "balance_transaction"}


def fields_of(kind: str, dotted: str) -> list[str]:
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


def expand(stripe: Stripe, record: Json, fields: list[str]) -> Json:
    """A copy with the ids along `fields` replaced by their objects."""
    if fields == ["cash_balance"] and not record.get("deleted"):
        return record | {"cash_balance": stripe.cash_balance(record["id"])}
    if not fields or not (value := record.get(fields[0])):
        return record
    field, *rest = fields
    if isinstance(value, list):
        return record | {field: [expand(stripe, each, rest) for each in value]}
    if isinstance(value, str):
        kinds = SOURCE_KINDS if field == "source" else [FIELD_KINDS.get(field, field)]
        if not (found := [ledger[value] for ledger in map(stripe.ledger, kinds) if value in ledger]):
            return record
        (value,) = found
    return record | {field: expand(stripe, value, rest)}
