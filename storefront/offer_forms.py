"""The forms of a negotiation, for the buyer's pages and the seller's."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from babel import Locale
from babel.numbers import get_decimal_symbol
from django import forms
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from catalog import search
from catalog.models import Domain
from catalog.prices import AmbiguousPrice, PriceError, parse_price
from core.languages.active import active_language
from core.money import CURRENCIES, Money
from orders.errors import Refusal
from orders.offers import rules
from orders.offers.models import MAX_MESSAGE, MAX_NAME, MAX_PHONE, MoveKind, Offer, Party
from orders.offers.negotiating import OfferRequest, make_move
from orders.people import AddressField

_AMOUNT = {"inputmode": "decimal", "autocomplete": "off"}


def amount_as_typed(text: str, currency: str) -> Money:
    """The reader's language settles what 1.500 means. Elsewhere either decimal mark is understood."""
    for mark in (get_decimal_symbol(Locale.parse(active_language(), sep="-")), ""):
        try:
            if amount := parse_price(text, stated_currencies=[currency], decimal_mark=mark, is_charged=False):
                return amount
        except AmbiguousPrice:
            break
        except PriceError:
            continue
    example = Money(2400 * 10 ** CURRENCIES[currency].decimals, currency).short
    words = {"currency": currency, "example": example}
    raise ValidationError({"amount": gettext("Write an amount in %(currency)s, like %(example)s.") % words})


class Line(forms.CharField):
    def to_python(self, value: Any) -> str:
        return " ".join((super().to_python(value) or "").split())


def _message() -> forms.CharField:
    widget = forms.Textarea({"rows": 3})
    return forms.CharField(
        label=_("Message (optional)"), required=False, max_length=MAX_MESSAGE, widget=widget
    )


def _line(label: Any, length: int, kind: str, *, required: bool = False) -> Line:
    widget = forms.TextInput({"autocomplete": kind, "type": "tel" if kind == "tel" else "text"})
    return Line(label=label, max_length=length, required=required, widget=widget)


class OfferForm(forms.Form):
    amount = forms.CharField(label=_("Your offer"), max_length=40, widget=forms.TextInput(_AMOUNT))
    currency = forms.ChoiceField(label=_("Currency"), choices=[(code, code) for code in CURRENCIES])
    name = _line(_("Your name"), MAX_NAME, "name", required=True)
    email = AddressField(label=_("Your e-mail"), help_text=_("We send you a code to confirm it."))
    message = _message()
    company = _line(_("Company (optional)"), MAX_NAME, "organization")
    phone = _line(_("Phone (optional)"), MAX_PHONE, "tel")

    def __init__(self, domain: Domain, data: Any = None, *, is_signed_in: bool, initial: Any = None) -> None:
        super().__init__(data, initial=initial)
        self.domain = domain
        if is_signed_in:
            del self.fields["email"]
        amount, currency = self.fields["amount"], self.fields["currency"]
        if only := rules.currency_for(domain):
            amount.label = gettext("Your offer in %s") % only
            currency.initial, currency.widget = only, forms.HiddenInput()
            # A page from before a change of currency is refused once, and comes back with the new one.
            currency.bound_data = lambda data, initial: only  # type: ignore[method-assign]
        else:
            in_use = [code for code in search.currencies() if code]
            currency.initial = in_use[0] if len(in_use) == 1 else "USD"
        if domain.min_offer:
            amount.help_text = gettext("The lowest offer that the seller considers is %s.") % (
                domain.min_offer.short
            )

    def clean(self) -> None:
        given = self.cleaned_data
        if {"amount", "currency"} <= given.keys():
            try:
                rules.check_currency(self.domain, given["currency"])
            except ValidationError as error:  # Its own field is hidden.
                raise ValidationError({"amount": error.messages}) from error
            given["amount"] = amount_as_typed(given["amount"], given["currency"])
            rules.check_amount(self.domain, given["amount"], Party.BUYER)

    @property
    def request(self) -> OfferRequest:
        given = {name: self.cleaned_data[name] for name in ("amount", "message", "name", "company", "phone")}
        return OfferRequest(self.domain.name, **given, language=active_language())


class MoveForm(forms.Form):
    """One form with a button for each move, so that a message can go with any of them."""

    move = forms.TypedChoiceField(
        choices=[(kind, kind) for kind in rules.BY_EITHER_SIDE], coerce=MoveKind, widget=forms.HiddenInput
    )
    version = forms.IntegerField(widget=forms.HiddenInput)
    amount = forms.CharField(required=False, max_length=40, widget=forms.TextInput(_AMOUNT))
    message = _message()

    def __init__(self, offer: Offer, data: Any = None) -> None:
        super().__init__(data)
        self.offer = offer
        self.fields["amount"].label = gettext("Another amount, in %s") % offer.currency

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("move") == MoveKind.OFFER and "amount" in given:
            given["amount_minor"] = amount_as_typed(given["amount"], self.offer.currency).minor
        elif given.get("amount"):
            # Or a slip between two buttons would accept the very amount that was being countered.
            self.add_error("amount", gettext("Nothing was sent. Send this amount, or clear it first."))

    def submit(self, staff: User | None = None) -> Offer | None:
        """None if the form now has errors to show."""
        if self.is_valid():
            given = self.cleaned_data
            details = {"amount_minor": given.get("amount_minor", 0), "message": given["message"]}
            with showing_objections(self):
                return make_move(self.offer, given["move"], given["version"], staff=staff, **details)
        return None


@contextmanager
def showing_objections(form: forms.Form) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        form.add_error(None, error)
    except Refusal as refusal:
        form.add_error(None, str(refusal))
