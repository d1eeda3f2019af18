"""Where each name points and what became of its nameservers: in the list, on its page, and in sum."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.template.response import TemplateResponse

from catalog.admin.filters import DomainFilter
from catalog.models import Domain, Hold
from core.preview import preview
from fulfillment.dns import checking, lookup, target
from fulfillment.dns.models import DnsCheck, NameserverChange

State = NameserverChange.State
FINDINGS = {"here": True, "elsewhere": False, "unclear": None}
WORDS = {True: "Points here", False: "Does not point here", None: "Cannot tell"}


def page(request: HttpRequest, template: str, **context: Any) -> TemplateResponse:
    context |= {**admin.site.each_context(request), "opts": Domain._meta}
    return TemplateResponse(request, f"admin/dns/{template}.html", context)


class DnsFilter(DomainFilter):
    title, parameter_name = "DNS", "dns"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        found = [(key, WORDS[finding]) for key, finding in FINDINGS.items()]
        return found + [(key, f"Nameservers: {label.lower()}") for key, label in State.choices]

    def narrow(self, domains: QuerySet[Domain], value: str) -> QuerySet[Domain]:
        if value in FINDINGS:
            return checking.found(domains, FINDINGS[value])
        return domains.filter(pk__in=NameserverChange.objects.filter(state=value).values("pk"))


def attach(domains: list[Any]) -> None:
    keys = [domain.pk for domain in domains]
    checks, changes = DnsCheck.objects.in_bulk(keys), NameserverChange.objects.in_bulk(keys)
    for domain in domains:
        domain.dns_check, domain.dns_change = checks.get(domain.pk), changes.get(domain.pk)


def _finding(domain: Any) -> str:
    """Empty for a name that is not checked any more."""
    if domain.status != Domain.Status.LISTED or domain.hold == Hold.PAID:
        return ""
    return WORDS[domain.dns_check.points_here] if domain.dns_check else "Not checked yet"


def notes(domain: Any) -> list[str]:
    """Only what is not as it should be, and what the seller has asked for."""
    check, change, said = domain.dns_check, domain.dns_change, []
    if check and not check.points_here and _finding(domain):
        said.append(
            "DNS:\xa0cannot\xa0tell" if check.points_here is None else WORDS[False].replace(" ", "\xa0")
        )
    if change and change.state != State.CALLED_OFF:
        outcome = (
            "put back" if change.puts_back and change.state == State.DONE else change.get_state_display()
        )
        said.append(f"Nameservers: {outcome.lower()}")
    return said


@admin.display(description="now")
def section(domain: Any) -> str:
    attach([domain])
    context = {"finding": _finding(domain), "check": domain.dns_check, "change": domain.dns_change}
    return render_to_string("admin/dns/name.html", context)


def overview(request: HttpRequest) -> HttpResponse:
    if not admin.site.get_model_admin(Domain).has_view_permission(request):
        raise PermissionDenied
    changes = dict(NameserverChange.objects.values_list("state").annotate(Count("pk")))
    return page(
        request,
        "overview",
        title="Point names at the shop",
        records=target.address_records(),
        nameservers=settings.NAMESERVERS,
        is_checked=lookup.can_ask(),
        is_live=settings.LIVE,
        findings=[
            (key, WORDS[finding], preview(checking.found(Domain.objects.all(), finding)).total)
            for key, finding in FINDINGS.items()
        ],
        changes=[(key, label, changes[key]) for key, label in State.choices if key in changes],
    )
