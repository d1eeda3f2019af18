"""Tax in the reader's language, the same on pages and on invoices."""

from babel.numbers import format_decimal
from django.utils.translation import gettext as _

from core.languages.active import active_language
from orders.pricing.tax_rules import Taxation, TaxReason
from seller.countries import EU


def label_of(taxation: Taxation, seller_country: str) -> str:
    label = _("VAT at %(rate)s%%") if seller_country in EU else _("Tax at %(rate)s%%")
    return label % {"rate": format_decimal(taxation.percent, locale=active_language())}


def note_on(taxation: Taxation) -> str:
    match taxation.reason:
        case TaxReason.REVERSE_CHARGE:
            return _("Reverse charge: the buyer accounts for the VAT (Directive 2006/112/EC, article 196).")
        case TaxReason.OUTSIDE_EU:
            return _("Not subject to EU VAT: the place of supply is outside the EU.")
        case TaxReason.ABROAD:
            return _("No tax is charged, since the buyer is abroad.")
    return taxation.wording
