"""Adding a name and changing one, for the admin, the API and marketplaces alike.

Values go by the names of Domain's fields. Bad ones raise ValidationError, under the same names.
"""

from collections.abc import Mapping
from copy import copy
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils import timezone

from catalog import amounts
from catalog.categories import CategoryError, parse_categories
from catalog.claims import sales
from catalog.models import MAX_DESCRIPTION, Domain
from catalog.status import NO_SALE, lock, on_record, set_status
from core.money import Money

Status = Domain.Status

EDITABLE = frozenset(
    {"status", "status_note", "description", "featured", "categories", "bought_on", *amounts.FIELDS, *NO_SALE}
    | {"account", "registrar", "expires_on", "transfer_locked_until", "max_lease_months"}
) - {"offer_currency"}
CONFIRMATIONS = frozenset({"still_mine", "stop_sale"})
"""The seller's word that a sold or withheld name is theirs to sell, or that a paid sale is to stop."""

_EXISTS = "This name already exists in the catalogue."


def add_domain(name: str, actor: str, **values: Any) -> Domain:
    try:
        with transaction.atomic():
            return _store(Domain(name=name), values, actor)
    except IntegrityError as error:
        raise ValidationError({"name": _EXISTS}, code="unique") from error


@transaction.atomic
def change_domain(domain: Domain, actor: str, **values: Any) -> Domain:
    """Only the given fields change. Gives the name as it now is."""
    return _store(lock(Domain.objects.filter(pk=domain.pk)).get(), values, actor)


@transaction.atomic
def change_prices(prices: Mapping[int, tuple[Money | None, Money | None]], actor: str) -> None:
    """By each name's key, the price that the seller saw and the new one. All change, or none does.

    The errors come under those keys.
    """
    domains = lock(Domain.objects.filter(pk__in=prices)).in_bulk()
    errors: dict[str, Any] = {}
    for key, (seen, price) in prices.items():
        domain = domains.get(key)
        if domain is None or domain.status == Status.SOLD:
            errors[str(key)] = "This name was sold or deleted after you opened the page."
        elif domain.price not in (seen, price):
            now = domain.price or "“on request”"
            errors[str(key)] = f"The price became {now} after you opened the page. Save again to replace it."
        else:
            values = {"price_minor": price and price.minor, "currency": price.currency if price else ""}
            try:
                _store(domain, values, actor)
            except ValidationError as error:
                errors[str(key)] = error.messages
    if errors:
        raise ValidationError(errors)


def record_sale_elsewhere(
    domain: Domain,
    actor: str,
    *,
    price: Money | None = None,
    commission_minor: int | None = None,
    venue: str = "",
    sold_on: date | None = None,
    stop_sale: bool = False,
) -> Domain:
    """Saying it again corrects the record. The commission is in the price's currency."""
    return change_domain(
        domain,
        actor,
        status=Status.SOLD,
        stop_sale=stop_sale,
        sale_price_minor=price and price.minor,
        sale_currency=price.currency if price else "",
        commission_minor=commission_minor,
        venue=venue,
        sold_on=sold_on,
    )


def revised(stored: Domain, values: Mapping[str, Any]) -> Domain:
    """A copy with these values, if they are sound. Nothing is written."""
    if unknown := values.keys() - EDITABLE - CONFIRMATIONS:
        raise TypeError(f"Not editable: {', '.join(sorted(unknown))}")
    domain = copy(stored)
    settled, errors = _settled(stored, values)
    for field, value in settled.items():
        setattr(domain, field, value)
    try:
        domain.full_clean(
            exclude={field.name for field in Domain._meta.fields} - {"name", *settled},
            validate_unique=False,
            validate_constraints=False,
        )
    except ValidationError as error:
        errors |= error.message_dict
    if not stored.pk and "name" not in errors and Domain.objects.filter(name=domain.name).exists():
        errors["name"] = _EXISTS
    if errors := _objections(stored, domain, values) | errors:
        raise ValidationError(errors)
    return domain


def _store(stored: Domain, values: Mapping[str, Any], actor: str) -> Domain:
    domain = revised(stored, values)
    wanted, domain.status = domain.status, stored.status
    with on_record(actor):
        domain.save()
        if wanted != stored.status:
            set_status(Domain.objects.filter(pk=domain.pk), wanted, actor)
    return Domain.objects.get(pk=domain.pk)


def _settled(stored: Domain, values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The values as they would be stored, and what is wrong with the amounts and categories."""
    settled = {field: values[field] for field in values.keys() & EDITABLE - set(amounts.FIELDS)}
    errors = {}
    try:
        settled |= amounts.amounts_after({field: getattr(stored, field) for field in amounts.FIELDS}, values)
    except amounts.AmountError as error:
        errors[error.field] = str(error)
    try:
        settled["categories"] = parse_categories(values.get("categories", stored.categories))
    except CategoryError as error:
        errors["categories"] = str(error)
    if values.get("status", stored.status) != stored.status:
        settled.setdefault("status_note", "")  # it explained the old status
    if values.get("status") == Status.SOLD and not values.get("sold_on"):
        is_new = stored.status != Status.SOLD
        settled["sold_on"] = timezone.localdate() if is_new else stored.sold_on
    return settled, errors


def _objections(stored: Domain, domain: Domain, values: Mapping[str, Any]) -> dict[str, Any]:
    found: dict[str, str] = {}
    if domain.status != Status.SOLD or stored.is_sold_here:
        message = "This is only for a name that was sold elsewhere. Its status must be Sold."
        found |= {field: message for field in NO_SALE if values.get(field) and field != "sale_currency"}
    for field in ("description", "status_note"):
        if len(values.get(field, "")) > MAX_DESCRIPTION:
            found[field] = f"Write at most {MAX_DESCRIPTION:,} characters."
    for field in ("bought_on", "sold_on"):
        if isinstance(day := values.get(field), date) and (day - timezone.localdate()).days > 1:
            found[field] = "This day is in the future."
    if stored.pk and domain.status != stored.status and (why := _why_not(stored, domain.status, values)):
        found["status"] = why
    return found


def _why_not(stored: Domain, status: str, confirmed: Mapping[str, Any]) -> str:
    this = Domain.objects.filter(pk=stored.pk)
    if this.handed_over().exists():
        return "The shop has handed this name over, so it stays sold."
    if status in Domain.ON_OFFER and sales().is_paid_without_order(stored.name):
        return "Somebody has paid for this name without an order. Settle that case in Needs review first."
    stops_sale = status not in Domain.ON_OFFER and stored.status != Status.SOLD and this.paid_for().exists()
    if stops_sale and not confirmed.get("stop_sale"):
        return "A buyer has paid for this name here. Confirm that you want to stop that sale."
    if stored.status not in Domain.ON_OFFER and status != Status.SOLD and not confirmed.get("still_mine"):
        return f"This name is {stored.status}. To change that, confirm that it is yours to sell."
    return ""
