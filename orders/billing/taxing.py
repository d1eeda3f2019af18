"""The seller's tax settings, applied to one buyer and sealed with their order."""

from dataclasses import replace

from django.utils.translation import gettext as _

from orders.billing import vies
from orders.billing.details import Details
from orders.errors import Refusal
from orders.models import Billing, Order
from orders.models.billing import VatStatus
from orders.pricing.quote import Quote
from orders.pricing.tax import with_tax
from orders.pricing.tax_rules import Taxation, TaxPolicy, TaxReason, taxation_of
from seller.models import TaxRule
from seller.settings import shop_settings


class VatIdUnknown(Refusal):
    code = "vat_id_unknown"


class VatCheckUnavailable(Refusal):
    code = "vat_check_unavailable"


def tax_policy() -> TaxPolicy:
    shop = shop_settings()
    if not shop.charges_tax:
        return TaxPolicy()
    own = {
        (rule.place, rule.buyers): Taxation(rule.percent, TaxReason.OWN_RULE, rule.wording)
        for rule in TaxRule.objects.all()
    }
    return TaxPolicy(shop.country, shop.vat_percent, own)


def checked(details: Details) -> Details:
    """With VIES's answer, if the tax depends on it. This calls out, so hold no lock."""
    if not (details.vat_id and details.is_in_eu):
        return details
    policy = tax_policy()
    if len({taxation_of(policy, details.country, is_business=each) for each in (True, False)}) == 1:
        return details
    return replace(details, check=vies.check(details.vat_id, asked_by=shop_settings().vat_id))


def refuse_doubtful_id(details: Details) -> None:
    """For a program, which cannot be shown the tax and asked again."""
    if details.doubt:
        refusal = VatIdUnknown if details.check.status == VatStatus.UNKNOWN else VatCheckUnavailable
        advice = _("Try again later, or order without it and pay the tax.")
        raise refusal(f"{details.doubt} {advice}")


def taxed(quote: Quote, details: Details) -> Quote:
    taxation = taxation_of(tax_policy(), details.country, is_business=details.is_business)
    return with_tax(quote, taxation, included=shop_settings().prices_include_tax)


def seal_billing(order: Order, details: Details, taxation: Taxation) -> None:
    shop, check = shop_settings(), details.check
    if details.name or shop.issues_invoices or taxation.reason != TaxReason.OFF:
        Billing.objects.create(
            order=order,
            name=details.name,
            address=details.address,
            country=details.country,
            vat_id=details.vat_id,
            vat_status=check.status,
            vat_checked_at=check.at,
            vies_name=check.name,
            vies_address=check.address,
            vies_reference=check.reference,
            tax_percent=taxation.percent,
            tax_reason=taxation.reason,
            tax_wording=taxation.wording,
            is_invoiced=shop.issues_invoices,
            seller_name=shop.name,
            seller_details=shop.legal_details.strip(),
            seller_country=shop.country,
            seller_vat_id=shop.vat_id,
        )
