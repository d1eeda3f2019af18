"""The page of one case, order or payment, and the one way in which its actions are carried out."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast
from uuid import uuid4

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import BadRequest, PermissionDenied
from django.db import OperationalError
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.decorators import method_decorator
from django.views.decorators.debug import sensitive_post_parameters, sensitive_variables

from core.outbox.errors import Outage
from core.submissions.middleware import key_of
from orders.errors import Refusal, Stale
from orders.models import Order, ReviewCase
from orders.resolution import Decision, Unfit
from payments.models import Payment
from payments.stripe.gateway import StripeRefused
from reconciliation.admin.actions import ACTIONS, Action, Submission
from reconciliation.admin.comparison import compare
from reconciliation.admin.dossier import Dossier
from reconciliation.admin.forms import ActionForm, refund_effect
from reconciliation.admin.lists import ReadOnlyAdmin
from reconciliation.admin.runbooks import runbook_of, steps_for
from reconciliation.admin.search import Matches, search
from reconciliation.wording import what_of, who_of

Record = TypeVar("Record", ReviewCase, Order, Payment)


@dataclass(frozen=True)
class OpenAction:
    action: Action
    form: ActionForm


class RecordAdmin(ReadOnlyAdmin[Record]):
    """A list with the one search, and a page of actions."""

    search_help_text = "Name, e-mail, registrar, order number or Stripe id"

    def matching(self, matches: Matches) -> Q:
        raise NotImplementedError

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Record], search_term: str
    ) -> tuple[QuerySet[Record], bool]:
        return queryset.filter(self.matching(search(search_term))) if search_term else queryset, False

    @method_decorator([sensitive_post_parameters("code", "note"), sensitive_variables()])
    def record_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        if request.method != "POST":
            return self._show(request, pk)
        action = ACTIONS.get(request.POST.get("action", ""))
        if action is None:
            raise BadRequest("There is no such action.")
        if not request.user.has_perm(action.permission):
            raise PermissionDenied
        try:
            return self._carry_out(request, pk, action)
        except Refusal as refusal:
            messages.error(request, _explained(refusal, action, self._dossier(pk)))
        except (Outage, StripeRefused) as error:
            messages.error(request, f"Stripe could not be asked, so nothing was decided. {error}")
        except OperationalError:
            messages.error(request, "The record was busy. See how it stands now, then try again.")
        return self._show(request, pk, retry=action)

    def _dossier(self, pk: int) -> Dossier:
        return Dossier.of(get_object_or_404(self.model, pk=pk))

    def _carry_out(self, request: HttpRequest, pk: int, action: Action) -> HttpResponse:
        record = get_object_or_404(self.model, pk=pk)
        dossier = Dossier.of(record)
        decision = Decision(dossier, request.POST.get("seen", ""), cast(User, request.user), "")
        # The use case checks again under the lock. This spares a hopeless form its errors and its reads.
        if action.decides:
            decision.check(action.precondition)
        else:
            action.precondition(dossier)
        form = action.form(dossier, request.POST)
        if not form.is_valid():
            messages.error(request, "Nothing was done. Please correct the form below.")
            return self._show(request, pk, retry=action)
        decision = replace(decision, note=form.cleaned_data.get("note", ""))
        sent = Submission(decision, form.cleaned_data, key_of(request) or uuid4())
        if action.needs_confirmation and "confirmed" not in request.POST:
            context = {"title": "Confirm the refund", "dossier": dossier, "form": form, "sent": sent}
            return self.page(
                request, "confirm_refund", context | {"effect": refund_effect(dossier, sent.data)}
            )
        action.run(sent)
        self.log_change(request, record, f"{action.label}. {decision.note}".strip())
        messages.success(request, action.done)
        return redirect(request.path)

    def _show(self, request: HttpRequest, pk: int, retry: Action | None = None) -> HttpResponse:
        """`retry` is an action that did not go through. Its form comes back as it was filled in."""
        record = get_object_or_404(self.model, pk=pk)
        dossier = Dossier.of(record)
        refusals = {action: action.refusal(dossier, cast(User, request.user)) for action in ACTIONS.values()}
        possible = [action for action, refusal in refusals.items() if refusal is None]
        open_actions = [
            OpenAction(
                action,
                action.form(dossier, request.POST if action is retry else None, auto_id=f"{action.key}_%s"),
            )
            for action in possible
            if request.user.has_perm(action.permission)
        ]
        context = {
            "dossier": dossier,
            "case": dossier.case,
            "order": dossier.order,
            "comparisons": compare(dossier),
            "decisions": [open_action for open_action in open_actions if open_action.action.decides],
            "routine_actions": {
                open_action.action.key: open_action
                for open_action in open_actions
                if not open_action.action.decides
            },
            "for_others": [
                each for each in possible if each.decides and not request.user.has_perm(each.permission)
            ],
            "not_now": [(each, why) for each, why in refusals.items() if why and not isinstance(why, Unfit)],
            "meaning": dossier.case and runbook_of(dossier.case, dossier)[0],
            "steps": steps_for(dossier, {action.key for action in possible}),
        }
        return self.page(request, str(self.opts.model_name), context | self.about(record))

    def about(self, record: Record) -> dict[str, Any]:
        """The page's title, and whatever else only this kind of record shows."""
        return {"title": str(record)}


def _explained(refusal: Refusal, action: Action, dossier: Dossier) -> str:
    text = str(refusal)
    if isinstance(refusal, Unfit):
        text = f"“{action.label}” is not possible as things stand now."
    latest = next((entry for entry in dossier.timeline if entry.role == entry.Role.STAFF), None)
    if latest and isinstance(refusal, Unfit | Stale):
        text += f" The last step by {who_of(latest)} was: {what_of(latest)}."
    return text
