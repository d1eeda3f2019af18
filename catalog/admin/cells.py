"""What the list says of each name."""

from typing import Any

from django.contrib import admin
from django.db.models import F, Value
from django.http import HttpRequest
from django.urls import reverse
from django.utils.formats import date_format
from django.utils.html import format_html

from catalog.admin.list_prices import with_currency
from catalog.claims import Claims, sales
from catalog.models import Domain
from catalog.states import state_of

NOTHING = "-"
# By their keys. The app that has the adapters fills it in.
REGISTRAR_LABELS: dict[str, str] = {}


def attach_orders(domains: list[Any], request: HttpRequest) -> None:
    """Gives each name its `hold` and `order_link`. Until there is an order, that is an accepted offer's."""
    keys = [domain.pk for domain in domains]
    holds = dict(Domain.objects.filter(pk__in=keys).with_hold().values_list("pk", F("hold")))
    offers = sales().promised().annotate(number=Value("Accepted offer"))
    links = _links(offers, keys, request) | _links(sales().holding(), keys, request)
    for domain in domains:
        domain.hold, domain.order_link = holds.get(domain.pk), links.get(domain.pk, NOTHING)


def _links(claims: Claims, keys: list[int], request: HttpRequest) -> dict[int, str]:
    """Staff who may not open them get the number alone."""
    page = f"admin:{claims.model._meta.app_label}_{claims.model._meta.model_name}_change"
    may_open = admin.site.get_model_admin(claims.model).has_view_permission(request)
    return {
        domain: format_html('<a href="{}">{}</a>', reverse(page, args=[key]), number) if may_open else number
        for domain, key, number in claims.filter(domain__in=keys).values_list("domain", "pk", "number")
    }


def _with_note(text: object, note: str) -> str:
    return format_html("{}<small>{}</small>", text, note) if note else format_html("{}", text)


def _limits(domain: Domain) -> str:
    limits = {"min.": domain.min_offer, "floor": domain.floor}
    return ", ".join(f"{label}\xa0{amount}" for label, amount in limits.items() if amount)


def price(domain: Domain) -> str:
    """For staff who may not change names, and so do not see floors."""
    return _with_note(domain.price or "On request", f"min.\xa0{domain.min_offer}" if domain.min_offer else "")


@admin.display(description="price")
def price_field(domain: Domain) -> str:
    if domain.status == Domain.Status.SOLD:
        return price(domain)
    field = format_html(
        '<input form="prices" type="hidden" name="was-{key}" value="{typed}">'
        '<input form="prices" type="text" name="price-{key}" value="{typed}" placeholder="On request" '
        'aria-label="Price of {name}" autocomplete="off">',
        key=domain.pk,
        typed=with_currency(domain.price),
        name=domain,
    )
    return _with_note(field, _limits(domain))


def state(domain: Domain) -> str:
    now, why = state_of(domain, getattr(domain, "hold", None))
    why = (domain.venue or why) + (f" for {domain.sale_price}" if domain.sale_price else "")
    return _with_note(format_html('<span class="catalog-state {}">{}</span>', now.value, now.label), why)


def order(domain: Domain) -> str:
    return getattr(domain, "order_link", NOTHING)


def registrar(domain: Domain) -> str:
    if not domain.account:
        return _with_note(domain.registrar or "Not known", "Manual transfer")
    protected = "Transfer protection is on, so you give the code by hand. Lift it at the registrar."
    account = "" if domain.account.name == domain.account.registrar else f"Account: {domain.account}."
    note = f"{account} {protected}" if domain.transfer_protected else account
    return _with_note(REGISTRAR_LABELS.get(domain.account.registrar, domain.account.registrar), note.strip())


@admin.display(description="expires", ordering="expires_on")
def expiry(domain: Domain) -> str:
    return date_format(domain.expires_on, "j M Y") if domain.expires_on else NOTHING


@admin.display(description="categories")
def shelf(domain: Domain) -> str:
    return _with_note(", ".join(domain.categories) or NOTHING, "★ Featured" if domain.featured else "")
