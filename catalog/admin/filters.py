"""Narrowing the list of names."""

import re
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from catalog import in_use
from catalog.models import Domain, RegistrarAccount
from catalog.search import currencies, endings
from catalog.states import EXPIRING_DAYS, State, expiring, in_state

SHORTEST_REGISTRAR = 3


def held_at(search_term: str) -> Q:
    """The names at any registrar that has the term in its name, or in its account's."""
    part = _letters(search_term)
    if len(part) < SHORTEST_REGISTRAR or search_term.lstrip().startswith("."):
        return Q()
    accounts = RegistrarAccount.objects.values_list("pk", "name", "registrar")
    keys = [key for key, *names in accounts if any(part in _letters(name) for name in names)]
    written = [registrar for registrar in in_use.registrars() if part in _letters(registrar)]
    return Q(account__in=keys) | Q(account=None, registrar__in=written)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


class DomainFilter(admin.SimpleListFilter):
    def queryset(self, request: HttpRequest, queryset: QuerySet[Domain]) -> QuerySet[Domain]:
        value = self.value()
        return self.narrow(queryset, value.replace("\0", "\ufffd")) if value else queryset

    def has_output(self) -> bool:
        # Django drops a filter that has no choices, and an action would then take every name.
        return super().has_output() or bool(self.value())

    def narrow(self, domains: QuerySet[Domain], value: str) -> QuerySet[Domain]:
        raise NotImplementedError


class StateFilter(DomainFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return list(State.choices)

    def narrow(self, domains: QuerySet[Domain], value: str) -> QuerySet[Domain]:
        return in_state(domains, State(value)) if value in State.values else domains.filter(pk=0)


class CategoryFilter(DomainFilter):
    title = parameter_name = "category"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(category, category) for category in in_use.categories()]

    def narrow(self, domains: QuerySet[Domain], value: str) -> QuerySet[Domain]:
        return domains.filter(categories__contains=[value])


class EndingFilter(DomainFilter):
    title = parameter_name = "ending"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(ending, f".{ending}") for ending in endings()]

    def narrow(self, domains: QuerySet[Domain], value: str) -> QuerySet[Domain]:
        return domains.filter(ending=value)


class PriceFilter(DomainFilter):
    title = "price"
    parameter_name = "priced"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("no", "On request"), *((code, code) for code in currencies())]

    def narrow(self, domains: QuerySet[Domain], value: str) -> QuerySet[Domain]:
        return domains.filter(currency="" if value == "no" else value)


class ExpiryFilter(DomainFilter):
    title = "expiry"
    parameter_name = "expires"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("soon", f"Within {EXPIRING_DAYS} days"), ("past", "Expired")]

    def narrow(self, domains: QuerySet[Domain], value: str) -> QuerySet[Domain]:
        return expiring(domains) if value == "soon" else domains.filter(expires_on__lt=timezone.now().date())
