"""The form and check digits of a VAT id. Whether it was ever issued is another question."""

import re

from stdnum.eu import vat as eu_vat
from stdnum.exceptions import ValidationError
from stdnum.util import get_cc_module

from seller.countries import EU, for_vat


def well_formed(vat_id: str, country: str) -> str | None:
    """As it is written on an invoice, or None if no id of this country looks like that."""
    country, typed = for_vat(country), vat_id.strip().upper()
    if not re.fullmatch(r"[\w .,/&+*-]+", typed):
        return None
    if country not in EU:
        rules = get_cc_module(country, "vat")
        return typed if rules is None or rules.is_valid(typed) else None
    prefix = "EL" if country == "GR" else country
    # A French id can itself begin with two letters, so the prefix is tried both ways.
    for candidate in (typed, prefix + typed, prefix + typed.removeprefix(country)):
        try:
            if candidate.startswith(prefix):
                return str(eu_vat.validate(candidate))
        except ValidationError:
            continue
    return None
