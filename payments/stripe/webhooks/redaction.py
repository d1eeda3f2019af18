"""An event is stored without what it says about the payer. The shop needs none of that, and Stripe has it."""

import json
import re
from functools import lru_cache
from typing import Any

from payments.stripe.objects import Json

_PERSONAL = re.compile(
    r"(^|_)(email|name|address|phone|description)$|^(shipping|receipt|ip_address)"
    r"|^(billing|customer|destination|payment_method)_details$"
    r"|^(collected_information|custom_fields|evidence|next_action|session|source|funded)$"
)
_PLAIN = {str, int, bool}


def redacted(event: Json) -> str:
    return json.dumps(_worth_keeping(event), separators=(",", ":"))


def _worth_keeping(value: Any) -> Any:
    """Nulls go too. They are read as absent fields are, and are half of a usual event."""
    if isinstance(value, dict):
        return {
            key: each if type(each) in _PLAIN else _worth_keeping(each)
            for key, each in value.items()
            if each is not None and not _is_personal(key)
        }
    return [_worth_keeping(each) for each in value] if isinstance(value, list) else value


@lru_cache(maxsize=2048)  # Every event has the same few hundred keys, and its webhook is waiting.
def _is_personal(key: str) -> bool:
    return bool(_PERSONAL.search(key))
