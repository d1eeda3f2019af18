"""The actions that change nameservers. Each shows what it will do, and acts only on what it showed."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.template.defaultfilters import pluralize
from django.utils import timezone

from catalog.admin.pages import digest_of, download, record
from catalog.models import Domain, RegistrarAccount
from catalog.portfolio.export import export_csv
from core.preview import SHOWN
from core.submissions.seen import changed_since
from fulfillment.dns import checking, lookup, nameservers, target
from fulfillment.dns.admin.showing import page
from fulfillment.dns.applying import pause_for
from fulfillment.dns.hosts import parse_nameservers
from fulfillment.dns.models import DnsCheck
from fulfillment.registrars import ADAPTERS

Names = QuerySet[Domain]
REGISTRARS_SHOWN, MOST_NAMES = 20, 50_000


class NameserversForm(forms.Form):
    hosts = forms.CharField(
        label="New nameservers", label_suffix="", max_length=4000, widget=forms.Textarea({"rows": 4})
    )
    despite_risk = forms.BooleanField(label="Change those names too", required=False)

    def clean_hosts(self) -> tuple[str, ...]:
        return parse_nameservers(self.cleaned_data["hosts"])


@admin.action(description="Change nameservers", permissions=["change"])
def change_nameservers(_admin: object, request: HttpRequest, selection: Names) -> HttpResponseBase | None:
    names = _plain(selection)
    if names[: MOST_NAMES + 1].count() > MOST_NAMES:
        messages.error(request, f"Select at most {_names(MOST_NAMES)} at a time. Nothing was done.")
        return None
    by_api = nameservers.changeable(names)
    ours = nameservers.ours(names).exclude(name__in=target.names_in_use())
    by_hand = ours.exclude(account__live=settings.LIVE)
    if "download" in request.POST:
        return download(export_csv(by_hand), "nameservers-to-change.csv")
    signed, with_mail = Q(is_signed=True), Q(has_mx=True)
    facts = {"names": _digest(by_api), "risky": _digest(_seen(by_api, signed | with_mail))}
    answers = request.POST if "seen" in request.POST else None
    form = NameserversForm(answers, initial={"hosts": "\n".join(settings.NAMESERVERS)})
    if form.is_valid() and _is_as_shown(request, facts):
        hosts = form.cleaned_data["hosts"]
        spared = DnsCheck.objects.filter(signed | with_mail).values("pk")
        chosen = by_api if form.cleaned_data["despite_risk"] else by_api.exclude(pk__in=spared)
        _ask(request, names, f"be changed to {', '.join(hosts)}", lambda: nameservers.change(chosen, hosts))
        return None
    count, changeable = names.count(), by_api.count()
    registrars = by_hand.values_list("registrar").annotate(count=Count("pk")).order_by("-count", "registrar")
    return _confirmation(
        request,
        "change",
        by_api,
        title="Change nameservers",
        form=form,
        facts=facts,
        count=count,
        changeable=changeable,
        by_hand=by_hand.count(),
        registrars=registrars[:REGISTRARS_SHOWN],
        untouched=count - ours.count(),
        signed=_sample(_seen(ours, signed)),
        with_mail=_sample(_seen(ours, with_mail)),
        unknown=ours.count() - _seen(ours, Q(is_signed__isnull=False, has_mx__isnull=False)).count(),
    )


@admin.action(description="Put back nameservers", permissions=["change"])
def put_back_nameservers(_admin: object, request: HttpRequest, selection: Names) -> HttpResponse | None:
    names = _plain(selection)
    changes = nameservers.restorable(names)
    facts = {"names": _digest(changes, "version")}
    if "seen" in request.POST and _is_as_shown(request, facts):
        _ask(request, names, "go back to what they were", lambda: nameservers.put_back(names))
        return None
    return _confirmation(
        request,
        "put_back",
        names.filter(pk__in=changes.values("pk")),
        title="Put back nameservers",
        facts=facts,
        count=names.count(),
        changeable=changes.count(),
        sample=changes.select_related("domain").order_by("domain__name")[: 2 * SHOWN],
    )


@admin.action(description="Check DNS again", permissions=["change"])
def check_dns_again(_admin: object, request: HttpRequest, selection: Names) -> None:
    if not lookup.can_ask():
        messages.warning(request, "The DNS check is off. The page “Point names at the shop” says why.")
    elif count := checking.check_again(_plain(selection)):
        pace = f"up to {checking.NAMES_IN_A_ROUND} every five minutes"
        messages.success(request, f"{_names(count)} will be checked again, {pace}.")
    else:
        messages.warning(request, "Only listed names that are not paid for are checked.")


def _plain(selection: Names) -> Names:
    return Domain.objects.filter(pk__in=selection.values("pk"))


def _seen(names: Names, finding: Q) -> Names:
    return names.filter(pk__in=DnsCheck.objects.filter(finding).values("pk"))


def _sample(names: Names) -> dict[str, Any]:
    return {"count": names.count(), "first": names.order_by("name")[:SHOWN]}


def _digest(rows: QuerySet[Any], *beside_key: str) -> int:
    return int(rows.aggregate(digest=digest_of(*beside_key))["digest"] or 0)


def _is_as_shown(request: HttpRequest, facts: dict[str, int]) -> bool:
    if changed := changed_since(request.POST["seen"], facts):
        messages.error(request, "These names changed after you saw them, so nothing was done. Look again.")
    return not changed


def _confirmation(request: HttpRequest, template: str, by_api: Names, **context: Any) -> HttpResponse:
    counts = dict(by_api.values_list("account").annotate(Count("pk")))
    accounts = [
        {
            "account": account,
            "registrar": ADAPTERS[account.registrar].label,
            "count": counts[account.pk],
            "done_at": timezone.now() + pause_for(account) * counts[account.pk] + timedelta(minutes=1),
        }
        for account in RegistrarAccount.objects.filter(pk__in=counts)
    ]
    selected = request.POST.getlist(ACTION_CHECKBOX_NAME)
    return page(request, template, accounts=accounts, selected=selected, **context)


@transaction.atomic
def _ask(request: HttpRequest, names: Names, what: str, ask: Callable[[], int]) -> None:
    selected, subject = names.count(), ", ".join(names.values_list("name", flat=True)[:SHOWN])
    if not (count := ask()):
        messages.warning(request, "No name's nameservers will be changed.")
        return
    result = f"The nameservers of {_names(count)} are to {what}."
    record(request, subject, result)
    rest = f" Left as they are: {selected - count:,}." if count < selected else ""
    level = messages.WARNING if rest else messages.SUCCESS
    messages.add_message(request, level, f"{result} Reload this list to see how far that has come.{rest}")


def _names(count: int) -> str:
    return f"{count:,} name{pluralize(count)}"
