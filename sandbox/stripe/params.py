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

RETRIEVE: Json = {"expand": [TEXT, 20]}
PAGE = RETRIEVE | {"limit": int, "starting_after": TEXT, "ending_before": TEXT}
LIST = PAGE | {"created": {"gt": int, "gte": int, "lt": int, "lte": int}}
LIST_BY_PAYMENT = LIST | {"payment_intent": TEXT, "charge": TEXT}
LIST_SESSIONS = LIST | {"payment_intent": TEXT, "status": "open|complete|expired"}
LIST_EVENTS = LIST | {"type": TEXT, "types": [TEXT, 20]}
CREATE_REFUND = RETRIEVE | {
    "payment_intent!": TEXT,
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
    "currency!": "[A-Za-z]{3}",
    "unit_amount!": int,
    "product_data!": {"name!": TEXT, "description": TEXT},
}
CREATE_SESSION = RETRIEVE | {
    "mode!": "payment",
    "line_items!": [{"quantity!": int, "price_data!": PRICE}, 1],
    "success_url!": URL,
    "cancel_url": URL,
    "client_reference_id": r".{1,200}",
    "customer_email": EMAIL,
    "expires_at": int,
    "locale": r"auto|[a-z]{2,3}(-\w+)?",
    "submit_type": "auto|book|donate|pay",
    "metadata": dict,
    "payment_intent_data": {"metadata": dict, "description": r".{1,1000}", "receipt_email": EMAIL},
    "allowed_payment_method_types": [r"[a-z0-9_]+", 100],
    "payment_method_options": {"card": {"request_three_d_secure": "any|automatic|challenge"}},
    "allow_promotion_codes": bool,
    "automatic_tax": SWITCH,
    "adaptive_pricing": SWITCH,
    "managed_payments": SWITCH,
}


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
