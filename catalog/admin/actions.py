"""The bulk actions. Each shows what it will do, and acts only on what it showed."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, F, ProtectedError, QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.utils.translation import ngettext

from catalog import bulk
from catalog.admin.action_forms import CategoryForm, LeaseForm, LimitsForm, RepriceForm, SaleForm
from catalog.admin.fields import show_errors
from catalog.admin.pages import actor_of, digest_of, download, page, record
from catalog.amounts import LIMITS
from catalog.models import Domain, Hold
from catalog.portfolio.export import export_csv
from catalog.status import Wish, change_status, lock
from core.submissions.seen import changed_since

SAMPLE_SIZE = 10


@dataclass(frozen=True)
class Confirmed:
    name: str
    short_description: str
    explanation: str
    change: Callable[[QuerySet[Domain], dict[str, Any], str], int]
    form: type[forms.Form] = forms.Form
    allowed_permissions: tuple[str, ...] = ("change",)

    @property
    def __name__(self) -> str:
        return self.name  # the admin takes an action for a function

    def __call__(
        self, _admin: object, request: HttpRequest, selection: QuerySet[Domain]
    ) -> HttpResponse | None:
        form = self.form(request.POST if "seen" in request.POST else None)
        if form.is_valid():
            try:
                self._carry_out(request, selection, form.cleaned_data)
            except ValidationError as error:
                show_errors(form, error)
            except ProtectedError:
                messages.error(request, "Other records refer to some of these names. Unlist them instead.")
            if not form.errors:
                return None
        facts = _facts(selection)
        return page(
            request,
            "confirm",
            form,
            title=self.short_description,
            action=self.name,
            explanation=self.explanation,
            facts=facts,
            sample=selection[:SAMPLE_SIZE],
            more=max(facts["count"] - SAMPLE_SIZE, 0),
            selected=request.POST.getlist(ACTION_CHECKBOX_NAME),
            select_across=request.POST.get("select_across", "0"),
        )

    @transaction.atomic
    def _carry_out(self, request: HttpRequest, selection: QuerySet[Domain], answers: dict[str, Any]) -> None:
        domains = lock(selection)
        facts = _facts(domains)
        count = facts["count"]
        if changed_since(request.POST["seen"], facts):
            messages.error(request, "These names changed after you saw them, so nothing was done.")
            return
        subject = ", ".join(domains.values_list("name", flat=True)[:SAMPLE_SIZE])
        changed = self.change(domains, answers, actor_of(request))
        result = ngettext("%(action)s: done for %(n)s name.", "%(action)s: done for %(n)s names.", changed)
        result %= {"action": self.short_description, "n": f"{changed:,}"}
        record(
            request,
            subject,
            " ".join([result, *(f"{key}={value}" for key, value in answers.items() if value)]),
        )
        if changed < count:
            result += f" Left as they were: {count - changed:,}."
        messages.add_message(request, messages.SUCCESS if changed == count else messages.WARNING, result)


def _facts(selection: QuerySet[Domain]) -> dict[str, int]:
    """They change with the selection, and with any name's price, status or order."""
    names = digest_of("price_minor", "currency", "status", "hidden", *LIMITS)
    held = Domain.objects.filter(pk__in=selection.values("pk")).held().with_hold()
    holds = Counter(held.values_list(F("hold"), flat=True))
    return selection.aggregate(count=Count("pk"), names=names) | {hold: holds[hold] for hold in Hold.values}


def _reprice(domains: QuerySet[Domain], answers: dict[str, Any], actor: str) -> int:
    if answers["percent"]:
        return bulk.change_price_by(domains, answers["percent"], actor)
    return bulk.set_price(domains, answers["price"], actor)


@admin.action(description="Export as CSV", permissions=["view"])
def export(_admin: object, request: HttpRequest, selection: QuerySet[Domain]) -> StreamingHttpResponse:
    with_secrets = request.user.has_perm("catalog.change_domain")
    return download(export_csv(selection, with_secrets=with_secrets), "domains.csv")


ACTIONS: list[Any] = [
    Confirmed(
        "list",
        "List for sale",
        "Unlisted names go on sale. Sold and withheld names stay so, but are listed if they come back.",
        lambda domains, _answers, actor: change_status(domains, Wish.LIST, actor),
    ),
    Confirmed(
        "unlist",
        "Unlist",
        "The names leave the shop, and a sold one loses its page. Orders already placed go ahead.",
        lambda domains, _answers, actor: change_status(domains, Wish.UNLIST, actor),
    ),
    Confirmed(
        "reprice",
        "Reprice",
        (
            "Orders already placed keep their price. Sold names are left as they are. So are those whose "
            "minimum offer or floor would be above the new price, or in another currency."
        ),
        _reprice,
        RepriceForm,
    ),
    Confirmed(
        "limit",
        "Set minimum offer and floor",
        (
            "A name is left as it is if it is sold, is priced in another currency, has no price to take a "
            "share of, or would have its minimum above its floor or either above its price."
        ),
        lambda domains, answers, _actor: bulk.set_offer_limits(domains, answers),
        LimitsForm,
    ),
    Confirmed(
        "lease",
        "Set the longest lease",
        "Leases that are already ordered keep their schedule.",
        lambda domains, answers, _actor: bulk.set_longest_lease(domains, answers["months"]),
        LeaseForm,
    ),
    Confirmed(
        "feature",
        "Feature",
        "The shop shows featured names first, while they are listed.",
        lambda domains, _answers, _actor: bulk.set_featured(domains, True),
    ),
    Confirmed(
        "unfeature",
        "Stop featuring",
        "Their status stays as it is.",
        lambda domains, _answers, _actor: bulk.set_featured(domains, False),
    ),
    Confirmed(
        "add_category",
        "Add to a category",
        "Names that are in it already, or in five others, are left as they are.",
        lambda domains, answers, _actor: bulk.add_category(domains, answers["category"]),
        CategoryForm,
    ),
    Confirmed(
        "remove_category",
        "Remove from a category",
        "A category leaves the shop with its last listed name.",
        lambda domains, answers, _actor: bulk.remove_category(domains, answers["category"]),
        CategoryForm,
    ),
    Confirmed(
        "mark_sold",
        "Mark as sold elsewhere",
        (
            "Offers and unpaid orders end at once, and a bank debit that is processing gets a case when "
            "it arrives. Names that are paid for are left as they are."
        ),
        lambda domains, answers, actor: bulk.mark_sold_elsewhere(domains, actor, **answers),
        SaleForm,
    ),
    export,
    Confirmed(
        "remove",
        "Delete",
        "This cannot be undone. Sold, withheld, ordered and asked-about names are kept.",
        lambda domains, _answers, _actor: bulk.remove(domains),
        allowed_permissions=("delete",),
    ),
]
