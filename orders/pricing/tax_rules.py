"""Which rate a buyer pays, and why."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from django.db.models import TextChoices

from seller.countries import EU, for_vat
from seller.models import TaxRule

NONE = Decimal(0)


class TaxReason(TextChoices):
    """The labels are for staff."""

    OFF = "off", "The shop charges no tax"
    HOME = "home", "Buyer at home"
    NO_ADDRESS = "no_address", "No address given, so taxed as at home"
    EU_CONSUMER = "eu_consumer", "Consumer elsewhere in the EU"
    REVERSE_CHARGE = "reverse_charge", "Reverse charge"
    OUTSIDE_EU = "outside_eu", "Buyer outside the EU"
    ABROAD = "abroad", "Buyer abroad"
    OWN_RULE = "own_rule", "Your own rule"


@dataclass(frozen=True)
class Taxation:
    percent: Decimal = NONE
    reason: TaxReason = TaxReason.OFF
    # The seller's own, from their rule.
    wording: str = ""


@dataclass(frozen=True)
class TaxPolicy:
    country: str = ""
    # None while tax is off.
    percent: Decimal | None = None
    # By a rule's place and buyers.
    own_rules: Mapping[tuple[str, str], Taxation] = field(default_factory=dict)


def taxation_of(policy: TaxPolicy, country: str, *, is_business: bool) -> Taxation:
    """A country's rule goes before its region's, and one for a kind of buyer before one for all.

    `is_business` means a VAT id that has passed every check that there is for it.
    """
    if policy.percent is None:
        return Taxation()
    if not country:
        return Taxation(policy.percent, TaxReason.NO_ADDRESS)
    is_at_home, is_in_eu = for_vat(country) == for_vat(policy.country), for_vat(country) in EU
    region = [] if is_at_home else [TaxRule.REST_OF_EU if is_in_eu else TaxRule.ELSEWHERE]
    kind = TaxRule.Buyers.BUSINESSES if is_business else TaxRule.Buyers.CONSUMERS
    for place in (country, for_vat(country), *region):
        for buyers in (kind, TaxRule.Buyers.ALL):
            if own := policy.own_rules.get((place, buyers)):
                return own
    if is_at_home:
        return Taxation(policy.percent, TaxReason.HOME)
    if for_vat(policy.country) not in EU:
        return Taxation(NONE, TaxReason.ABROAD)
    if not is_in_eu:
        return Taxation(NONE, TaxReason.OUTSIDE_EU)
    if is_business:
        return Taxation(NONE, TaxReason.REVERSE_CHARGE)
    return Taxation(policy.percent, TaxReason.EU_CONSUMER)
