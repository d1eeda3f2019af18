"""The buy page's questions about who is billed. The session keeps the answers, and what VIES said."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from django.http import HttpRequest
from django.utils import timezone

from orders.billing.details import Details, DetailsForm
from orders.billing.taxing import checked
from orders.billing.vies import VatCheck
from orders.models.billing import VatStatus
from seller.settings import shop_settings
from storefront.views.limits import spend

_KEPT, _PREFIX = "billing", "billing"
_NAMES = [f"{_PREFIX}-{name}" for name in DetailsForm.base_fields]
_LONGEST_KEPT = 2000
GOOD_FOR = timedelta(hours=1)


@dataclass(frozen=True)
class BillingStep:
    # None if the shop neither taxes nor invoices.
    form: DetailsForm | None = None
    details: Details = field(default_factory=Details)
    # The buyer must see the page again before ordering: it has a message for them, or other tax.
    has_news: bool = False

    @property
    def is_awaited(self) -> bool:
        return shop_settings().charges_tax and not self.details.country


def as_kept(request: HttpRequest) -> BillingStep:
    shop = shop_settings()
    if not (shop.charges_tax or shop.issues_invoices):
        return BillingStep()
    kept = request.session.get(_KEPT, {})
    form = DetailsForm(kept.get("typed"), prefix=_PREFIX, use_required_attribute=shop.charges_tax)
    return BillingStep(form, replace(form.details, check=_restored(kept)) if form.is_valid() else Details())


def as_sent(request: HttpRequest) -> BillingStep:
    before, charges_tax = as_kept(request), shop_settings().charges_tax
    if before.form is None:
        return before
    typed = {name: request.POST.get(name, "")[:_LONGEST_KEPT] for name in _NAMES}
    is_due = charges_tax and request.POST.get("apply", _PREFIX) == _PREFIX
    if not (is_due or any(typed.values())):
        request.session.pop(_KEPT, None)
        return as_kept(request)
    form = DetailsForm(typed, prefix=_PREFIX)
    check = _check(request, form.details, before.details) if form.is_valid() else VatCheck()
    request.session[_KEPT] = {"typed": typed, "check": vars(check) | {"at": check.at and str(check.at)}}
    now = as_kept(request)
    is_taxed_anew = charges_tax and _what_decides_tax(now.details) != _what_decides_tax(before.details)
    return replace(now, has_news=is_taxed_anew or not form.is_valid())


def _check(request: HttpRequest, details: Details, earlier: Details) -> VatCheck:
    known = earlier.check
    is_fresh = known.at and timezone.now() < known.at + GOOD_FOR
    if details.vat_id == earlier.vat_id and known.status == VatStatus.VALID and is_fresh:
        return known
    if details.vat_id:
        spend(request, "vat_check")
    return checked(details).check


def _what_decides_tax(details: Details) -> object:
    return details.country, details.vat_id, details.check.status


def _restored(kept: dict[str, Any]) -> VatCheck:
    check = kept["check"]
    at = check["at"] and datetime.fromisoformat(check["at"])
    return VatCheck(**check | {"at": at, "status": VatStatus(check["status"])})
