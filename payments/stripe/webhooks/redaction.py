"""An event is stored without what it says about the payer. The shop needs none of that, and Stripe has it."""

import json
import re
from functools import lru_cache

_PERSONAL = re.compile(
    r"(^|_)(email|name|address|phone|description)$|^(shipping|receipt|ip_address)"
    r"|^(billing|customer|destination|payment_method)_details$"
    r"|^(collected_information|custom_fields|evidence|next_action|session|source|funded)$"
)


def redacted(body: str) -> str:
    return json.dumps(json.loads(body, object_pairs_hook=_without_personal_fields))


def _without_personal_fields(fields: list[tuple[str, object]]) -> dict[str, object]:
    return {key: value for key, value in fields if not _is_personal(key)}


@lru_cache(maxsize=2048)  # Every event has the same few hundred keys, and its webhook is waiting.
def _is_personal(key: str) -> bool:
    return bool(_PERSONAL.search(key))
