"""The bulk actions. Each shows what it will do, and acts only on what it showed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db import transaction
from django.db.models import Count, ProtectedError, QuerySet, Sum
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from orders.catalog import bulk
from orders.catalog.admin.forms import RepriceForm
from orders.catalog.admin.pages import download, page, record
from orders.catalog.models import Domain
from orders.catalog.portfolio.export import export_csv

SAMPLE_SIZE = 10


@dataclass(frozen=True)
class Confirmed:
    name: str
    short_description: Promise
    explanation: Promise
    change: Callable[[QuerySet[Domain], dict[str, Any]], int]
    form: type[forms.Form] = forms.Form
    allowed_permissions: tuple[str, ...] = ("change",)

    @property
    def __name__(self) -> str:
        return self.name  # the admin takes an action for a function

    def __call__(
        self, _admin: object, request: HttpRequest, selection: QuerySet[Domain]
    ) -> HttpResponse | None:
        form = self.form(request.POST if "shown" in request.POST else None)
        if form.is_valid():
            try:
                self._carry_out(request, selection, form.cleaned_data)
            except ProtectedError:
                messages.error(
                    request, gettext("Other records refer to some of these names. Unlist them instead.")
                )
            return None
        count, shown = _fingerprint(selection)
        return page(
            request,
            "confirm",
            form,
            title=self.short_description,
            action=self.name,
            explanation=self.explanation,
            count=count,
            shown=shown,
            sample=selection[:SAMPLE_SIZE],
            more=max(count - SAMPLE_SIZE, 0),
            selected=request.POST.getlist(ACTION_CHECKBOX_NAME),
            select_across=request.POST.get("select_across", "0"),
        )

    @transaction.atomic
    def _carry_out(self, request: HttpRequest, selection: QuerySet[Domain], answers: dict[str, Any]) -> None:
        domains = bulk.lock(selection)
        count, shown = _fingerprint(domains)
        if shown != request.POST["shown"]:
            messages.error(
                request, gettext("These names changed after you saw them, so nothing more was done.")
            )
            return
        subject = ", ".join(domains.values_list("name", flat=True)[:SAMPLE_SIZE])
        changed = self.change(domains, answers)
        result = ngettext("%(action)s: done for %(n)s name.", "%(action)s: done for %(n)s names.", changed)
        result %= {"action": self.short_description, "n": f"{changed:,}"}
        record(
            request,
            subject,
            " ".join([result, *(f"{key}={value}" for key, value in answers.items() if value)]),
        )
        if changed < count:
            result += " " + gettext("Left as they were: %s.") % f"{count - changed:,}"
        messages.add_message(request, messages.SUCCESS if changed == count else messages.WARNING, result)


def _fingerprint(selection: QuerySet[Domain]) -> tuple[int, str]:
    """Changes with the selection or its prices, so that a second click cannot take 10% off twice."""
    totals = selection.aggregate(count=Count("pk"), ids=Sum("pk"), prices=Sum("price_minor"))
    return totals["count"], "{count}:{ids}:{prices}".format(**totals)


def _reprice(domains: QuerySet[Domain], answers: dict[str, Any]) -> int:
    if answers["percent"]:
        return bulk.change_price_by(domains, answers["percent"])
    return bulk.set_price(domains, answers["price"])


def _mark_sold(domains: QuerySet[Domain], _answers: dict[str, Any]) -> int:
    return bulk.mark_sold_elsewhere(
        domains, gettext("Marked as sold elsewhere on %s.") % timezone.localdate()
    )


@admin.action(description=_("Export as CSV"), permissions=["view"])
def export(_admin: object, request: HttpRequest, selection: QuerySet[Domain]) -> StreamingHttpResponse:
    return download(export_csv(selection), "domains.csv")


ACTIONS: list[Any] = [
    Confirmed(
        "list",
        _("List for sale"),
        _("Unlisted names go on sale. Sold and withheld names are left as they are."),
        lambda domains, _answers: bulk.put_on_sale(domains),
    ),
    Confirmed(
        "unlist",
        _("Unlist"),
        _("Listed names leave the shop. Orders already placed go ahead."),
        lambda domains, _answers: bulk.take_off_sale(domains),
    ),
    Confirmed(
        "reprice",
        _("Reprice"),
        _("Orders already placed keep their price. Sold names are left as they are."),
        _reprice,
        RepriceForm,
    ),
    Confirmed(
        "mark_sold",
        _("Mark as sold elsewhere"),
        _("No import will list these again. Names being handed over are left as they are."),
        _mark_sold,
    ),
    export,
    Confirmed(
        "remove",
        _("Delete"),
        _("This cannot be undone. Sold, withheld, ordered and asked-about names are kept."),
        lambda domains, _answers: bulk.remove(domains),
        allowed_permissions=("delete",),
    ),
]
