"""The owners' tax rules, beside what they come to."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from orders.billing.taxing import tax_policy
from orders.billing.wording import note_on
from orders.pricing.tax_rules import Taxation, TaxPolicy, taxation_of
from seller import countries
from seller.models import TaxRule
from seller.owners_only import OwnersOnly


@admin.register(TaxRule)
class TaxRuleAdmin(OwnersOnly[TaxRule]):
    list_display = ("place", "buyers", "percent", "wording")
    ordering = ("place", "buyers")
    change_list_template = "admin/invoices/tax_rules.html"

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        policy = tax_policy()
        outcomes = [] if policy.percent is None else list(_outcomes(policy))
        return super().changelist_view(request, {"title": "Tax rules", "outcomes": outcomes})


def _outcomes(policy: TaxPolicy) -> Iterator[tuple[str, list[tuple[Taxation, str]]]]:
    """For each country with a rule, and for one that stands for the rest of each region."""
    regions = {TaxRule.REST_OF_EU: "Elsewhere in the EU", TaxRule.ELSEWHERE: "Elsewhere outside the EU"}
    named = [policy.country, *sorted({place for place, _ in policy.own_rules} - {policy.country, *regions})]
    places = {code: countries.name_of(code) for code in named}
    others = [code for code, _ in countries.choices() if code not in named and code != "MC"]
    for region, label in regions.items():
        members = [code for code in others if (code in countries.EU) == (region == TaxRule.REST_OF_EU)]
        places |= dict.fromkeys(members[:1], label)
    for code, label in places.items():
        taxations = [taxation_of(policy, code, is_business=each) for each in (False, True)]
        yield label, [(each, note_on(each)) for each in taxations]
