"""The Before you go live page. It exists only in test mode, and nothing on it is ticked by hand."""

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST, require_safe

from payments.stripe import gateway
from reconciliation.models import Rehearsal
from reconciliation.rehearsal import evidence, steps

PAGE = "reconciliation_rehearsal_changelist"


@admin.register(Rehearsal)
class RehearsalAdmin(admin.ModelAdmin[Rehearsal]):
    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("", guarded(require_safe(self.show)), name=PAGE),
            path("look/", guarded(require_POST(self.look)), name="look_for_decline"),
        ]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return not settings.LIVE and request.user.has_perm("orders.view_order")

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        return {"view": self.has_module_permission(request)}

    def show(self, request: HttpRequest) -> HttpResponse:
        _require(request, "orders.view_order")
        ticks, how, outcomes = evidence.rehearsals(), steps.steps(), steps.outcomes()
        context = {
            "title": "Before you go live",
            "rows": [(each, how[each], outcomes[each], ticks.get(each)) for each in Rehearsal.Situation],
            "ticked": len(ticks),
            "sandbox": settings.STAND_IN_URL if steps.in_the_demo() else "",
            "offers_sepa": "sepa_debit" in settings.PAYMENT_METHODS,
        }
        return TemplateResponse(
            request, "admin/queue/rehearsals.html", self.admin_site.each_context(request) | context
        )

    def look(self, request: HttpRequest) -> HttpResponse:
        _require(request, "orders.view_order", "orders.work_cases")
        try:
            if evidence.look_for_decline():
                messages.success(request, "Stripe shows a declined card on one of this shop's orders.")
            else:
                none = "None of Stripe's latest %d charges is a declined card on an order of this shop."
                messages.warning(request, none % gateway.PAGE_SIZE)
        except (gateway.StripeUnavailable, gateway.StripeRefused) as error:
            messages.error(request, f"Stripe could not be asked. {error}")
        return redirect(f"admin:{PAGE}")


def _require(request: HttpRequest, *permissions: str) -> None:
    if settings.LIVE:
        raise Http404
    if not request.user.has_perms(permissions):
        raise PermissionDenied
