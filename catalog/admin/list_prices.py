"""Saving the prices typed into the list. If any is refused, they come back on a page of their own."""

import re
from contextlib import suppress

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse

from catalog.admin.fields import amount_field, money_in
from catalog.admin.pages import actor_of, page
from catalog.editing import change_prices
from catalog.models import Domain
from catalog.prices import PriceError, parse_price
from catalog.search import currencies
from core.money import Money

CHANGES_TOLD = 5


def with_currency(price: Money | None) -> str:
    return f"{price.decimal:,} {price.currency}".replace(",", " ") if price else ""


class PricesForm(forms.Form):
    """A field for each price that differs from the one that the page showed beside it."""

    def __init__(self, data: QueryDict) -> None:
        super().__init__(data)
        self.seen: dict[int, Money | None] = {}
        for name in data:
            if (key := re.fullmatch(r"price-([0-9]{1,18})", name)) and data[name] != data.get(
                f"was-{key[1]}"
            ):
                with suppress(PriceError):
                    self.seen[int(key[1])] = parse_price(data.get(f"was-{key[1]}", ""))
        self.domains = Domain.objects.exclude(status=Domain.Status.SOLD).in_bulk(self.seen)
        for domain in self.domains.values():
            now = f"Now {domain.price or 'on request'}."
            self.fields[f"price-{domain.pk}"] = amount_field(str(domain), now)

    def clean(self) -> None:
        in_use = currencies()
        only = in_use[0] if len(in_use) == 1 else ""
        for key, domain in self.domains.items():
            field, seen = f"price-{key}", self.seen[key]
            default = seen.currency if seen else domain.offer_currency or only
            try:
                self.cleaned_data[field] = money_in(self.cleaned_data, field, default_currency=default)
            except ValidationError as error:
                self.add_error(None, error)

    @property
    def changes(self) -> dict[int, tuple[Money | None, Money | None]]:
        both = {key: (self.seen[key], self.cleaned_data[f"price-{key}"]) for key in self.domains}
        return {key: (seen, new) for key, (seen, new) in both.items() if seen != new}


def save(request: HttpRequest) -> HttpResponse:
    if not request.user.has_perm("catalog.change_domain"):
        raise PermissionDenied
    back = reverse("admin:catalog_domain_changelist", query=request.GET)
    form = PricesForm(request.POST)
    if gone := len(form.seen) - len(form.domains):
        messages.warning(request, f"Left out, as sold or deleted after you opened the page: {gone}.")
    if form.is_valid():
        try:
            _save(request, form)
        except ValidationError as error:
            for key, reasons in error.message_dict.items():
                form.add_error(f"price-{key}", ValidationError(reasons))
        else:
            return redirect(back)
    # A price that changed meanwhile counts as seen once the seller has been told.
    shown = {
        str(key): with_currency(domain.price if form.has_error(f"price-{key}") else form.seen[key])
        for key, domain in form.domains.items()
    }
    return page(request, "prices", form, title="Save prices", shown=shown, back=back)


@transaction.atomic
def _save(request: HttpRequest, form: PricesForm) -> None:
    changes = form.changes
    change_prices(changes, actor_of(request))
    told = []
    for key, (seen, new) in changes.items():
        change = f"{seen or 'on request'} → {new or 'on request'}"
        admin.site.get_model_admin(Domain).log_change(request, form.domains[key], f"Price: {change}")
        told.append(f"{form.domains[key]}: {change}")
    if told:
        more = f", and {len(told) - CHANGES_TOLD} more" if len(told) > CHANGES_TOLD else ""
        messages.success(request, f"Saved. {'; '.join(told[:CHANGES_TOLD])}{more}.")
    else:
        messages.info(request, "No price was changed.")
