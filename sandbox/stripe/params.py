"""The parameters that the sandbox accepts, a subset of Stripe's, and how they are read from a form.

A shape is a dict of shapes, a list of one shape and its greatest length, `int`, `bool`, `dict` (metadata),
or a regular expression for text. A name that ends in "!" is required.
"""

import re
from typing import Any

from sandbox.http import Json
from sandbox.stripe.errors import StripeRefusal

MAX_DEPTH = 8
TEXT = r".{1,5000}"
URL = r"https?://\S{1,5000}"
EMAIL = r"[^@\s]+@[^@\s.]+\.[^@\s]+"
SWITCH = {"enabled!": bool}

CURRENCY = "[A-Za-z]{3}"
LOCALE = (
    "auto|ar|bg|cs|da|de|el|en|en-GB|es|es-419|et|fi|fil|fr|fr-CA|he|hi-IN|hr|hu|id|it|ja|ko|lt|lv|ms|mt|nb|nl"
    "|pl|pt|pt-BR|ro|ru|sk|sl|sv|th|tr|vi|zh|zh-HK|zh-TW"
)
RANGE = {"gt": int, "gte": int, "lt": int, "lte": int}

RETRIEVE: Json = {"expand": [TEXT, 20]}
PAGE = RETRIEVE | {"limit": int, "starting_after": TEXT, "ending_before": TEXT}
LIST = PAGE | {"created": RANGE}
LIST_BY_CUSTOMER = LIST | {"customer": TEXT}
LIST_BY_PAYMENT = LIST | {"payment_intent": TEXT, "charge": TEXT}
LIST_SESSIONS = LIST_BY_CUSTOMER | {"payment_intent": TEXT, "status": "open|complete|expired"}
LIST_EVENTS = LIST | {"type": TEXT, "types": [TEXT, 20]}
LIST_CARDS = PAGE | {"type": "card"}
LIST_BALANCE = LIST | {"payout": TEXT, "source": TEXT, "type": TEXT, "currency": CURRENCY}
LIST_PAYOUTS = LIST | {"arrival_date": RANGE, "status": "pending|paid|failed|canceled"}
CREATE_PAYOUT = RETRIEVE | {"amount!": int, "currency!": CURRENCY, "description": TEXT, "metadata": dict}
CREATE_REFUND = RETRIEVE | {
    "payment_intent": TEXT,
    "origin": "customer_balance",
    "customer": TEXT,
    "currency": CURRENCY,
    "instructions_email": EMAIL,
    "amount": int,
    "metadata": dict,
    "reason": "duplicate|fraudulent|requested_by_customer",
}
_ENDPOINT = RETRIEVE | {"description": TEXT, "metadata": dict}
_EVENT_TYPES = [r"\*|[a-z_]+(\.[a-z_]+)+", 300]
CREATE_ENDPOINT = _ENDPOINT | {
    "url!": URL,
    "enabled_events!": _EVENT_TYPES,
    "api_version": r"\d{4}-\d\d-\d\d(\.[a-z]+)?",
}
UPDATE_ENDPOINT = _ENDPOINT | {"url": URL, "enabled_events": _EVENT_TYPES, "disabled": bool}
PRICE = {
    "currency!": CURRENCY,
    "unit_amount!": int,
    "product_data!": {"name!": TEXT, "description": TEXT},
}
_CARD_OPTIONS: Json = {"card": {"request_three_d_secure": "any|automatic|challenge"}}
_METHOD_TYPES = [r"[a-z0-9_]+", 100]
_MARKS = {"metadata": dict, "description": r".{1,1000}"}
_PAYMENT_DATA = _MARKS | {"receipt_email": EMAIL, "setup_future_usage": "off_session|on_session"}
_MESSAGE = {"message!": r".{1,1200}"}
CREATE_SESSION = RETRIEVE | {
    "mode!": "payment|setup",
    "currency": CURRENCY,
    "customer": TEXT,
    "customer_creation": "always|if_required",
    "setup_intent_data": _MARKS,
    "custom_text": {"submit": _MESSAGE, "after_submit": _MESSAGE, "terms_of_service_acceptance": _MESSAGE},
    "consent_collection": {
        "terms_of_service": "none|required",
        "payment_method_reuse_agreement": {"position!": "auto|hidden"},
    },
    "line_items": [{"quantity!": int, "price_data!": PRICE}, 1],
    "success_url!": URL,
    "cancel_url": URL,
    "client_reference_id": r".{1,200}",
    "customer_email": EMAIL,
    "expires_at": int,
    "locale": LOCALE,
    "submit_type": "auto|book|donate|pay",
    "metadata": dict,
    "payment_intent_data": _PAYMENT_DATA,
    "allowed_payment_method_types": _METHOD_TYPES,
    "payment_method_options": _CARD_OPTIONS,
    "allow_promotion_codes": bool,
    "automatic_tax": SWITCH,
    "adaptive_pricing": SWITCH,
    "managed_payments": SWITCH,
}
_RECONCILIATION = {"settings!": {"reconciliation_mode!": "automatic|manual|merchant_default"}}
UPDATE_CASH_BALANCE = RETRIEVE | _RECONCILIATION
CUSTOMER = RETRIEVE | {
    "email": f"({EMAIL})?",
    "name": r".{0,256}",
    "description": r".{0,5000}",
    "address": dict.fromkeys(["line1", "line2", "city", "postal_code", "state", "country"], r".{0,5000}"),
    "preferred_locales": [TEXT, 20],
    "metadata": dict,
    "cash_balance": _RECONCILIATION,
}
_BANK_TRANSFER = {
    "type!": "eu_bank_transfer|gb_bank_transfer|jp_bank_transfer|mx_bank_transfer|us_bank_transfer",
    "eu_bank_transfer": {"country!": "DE|FR|IE|NL"},
    "requested_address_types": ["aba|iban|sepa|sort_code|spei|swift|zengin", 7],
}
CONFIRM_INTENT = RETRIEVE | {
    "payment_method": TEXT,
    "payment_method_data": {"type!": "customer_balance"},
    "payment_method_options": _CARD_OPTIONS
    | {"customer_balance": {"funding_type!": "bank_transfer", "bank_transfer!": _BANK_TRANSFER}},
    "off_session": "true|false|one_off|recurring",
    "return_url": URL,
}
CREATE_INTENT = {
    **CONFIRM_INTENT,
    **_PAYMENT_DATA,
    "amount!": int,
    "currency!": CURRENCY,
    "confirm": bool,
    "customer": TEXT,
    "allowed_payment_method_types": _METHOD_TYPES,
    "automatic_payment_methods": SWITCH | {"allow_redirects": "always|never"},
}
CANCEL_INTENT = RETRIEVE | {"cancellation_reason": "abandoned|duplicate|fraudulent|requested_by_customer"}
APPLY_CASH_BALANCE = RETRIEVE | {"amount": int, "currency": CURRENCY}
FUND_CASH_BALANCE = RETRIEVE | {"amount!": int, "currency!": CURRENCY, "reference": TEXT}
ATTACH_CARD = RETRIEVE | {"customer!": TEXT}


def parse(form: dict[str, str], shape: Json) -> Json:
    tree: Json = {}
    for key, value in form.items():
        *parents, leaf = key.replace("]", "").split("[", MAX_DEPTH)
        branch = tree
        for parent in parents:
            branch = branch.setdefault(parent, {})
            if not isinstance(branch, dict):
                raise _invalid(key)
        branch[leaf] = value
    return _read_fields(tree, shape, "")


def _read(value: Any, shape: Any, path: str) -> Any:
    match shape, value:
        case dict(), dict():
            return _read_fields(value, shape, path)
        case [item, longest], dict() if len(value) <= longest and all(map(str.isdecimal, value)):
            return [_read(each, item, f"{path}[{index}]") for index, each in value.items()]
        case str(), str() if re.fullmatch(shape, value, re.DOTALL):
            return value
        case _, str() if shape is int and re.fullmatch(r"-?[0-9]{1,18}", value):
            return int(value)
        case _, "true" | "false" if shape is bool:
            return value == "true"
        case _, dict() if shape is dict and _fits_metadata(value):
            return {key: text for key, text in value.items() if text}
    raise _invalid(path)


def _read_fields(given: Json, shape: Json, path: str) -> Json:
    def full(name: str) -> str:
        return f"{path}[{name}]" if path else name

    shapes = {name.rstrip("!"): each for name, each in shape.items()}
    for name in given.keys() - shapes.keys():
        raise StripeRefusal(
            f"Received unknown parameter: {full(name)}", code="parameter_unknown", param=full(name)
        )
    for name in shapes.keys() - shape.keys() - given.keys():
        raise StripeRefusal(
            f"Missing required param: {full(name)}.", code="parameter_missing", param=full(name)
        )
    return {name: _read(value, shapes[name], full(name)) for name, value in given.items()}


def _fits_metadata(pairs: Json) -> bool:
    return len(pairs) <= 50 and all(
        len(key) <= 40 and isinstance(text, str) and len(text) <= 500 for key, text in pairs.items()
    )


def _invalid(path: str) -> StripeRefusal:
    return StripeRefusal(f"Invalid value for {path}.", param=path)
