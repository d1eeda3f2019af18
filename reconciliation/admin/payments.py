"""Every payment, including those without an order, and the evidence for answering a dispute."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path
from django.utils.html import format_html_join

from payments.models import Dispute, Payment
from reconciliation.admin.comparison import status_of
from reconciliation.admin.dossier import Dossier
from reconciliation.admin.lists import MenuFilter, badge, link, moment, two_lines
from reconciliation.admin.pages import RecordAdmin
from reconciliation.admin.search import Matches
from seller.settings import shop_settings

Payments = QuerySet[Payment]


class KindFilter(MenuFilter):
    title, parameter_name = "Show", "show"

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, Any]]:
        return [("disputed", "Disputed"), ("no_order", "Without an order")]

    def queryset(self, request: HttpRequest, queryset: Payments) -> Payments:
        if self.value() == "disputed":
            return queryset.filter(pk__in=Dispute.objects.values("payment"))
        return queryset.filter(order=None) if self.value() else queryset


@admin.register(Payment)
class PaymentAdmin(RecordAdmin[Payment]):
    title, when_empty = "Payments", "No payment has arrived yet."
    list_display = ("what", "status_badge", "concerns", "money", "recorded")
    list_filter = (KindFilter,)
    ordering = ("-id",)
    search_fields = ("payment_id",)

    def get_queryset(self, request: HttpRequest) -> Payments:
        return super().get_queryset(request).prefetch_related("order", "refunds", "disputes")

    def matching(self, matches: Matches) -> Q:
        return matches.payments

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.evidence_view)
        return [path("disputes/<str:dispute_id>/", view, name="dispute_evidence"), *super().get_urls()]

    def evidence_view(self, request: HttpRequest, dispute_id: str) -> HttpResponse:
        if not request.user.has_perms(["payments.view_payment", "orders.view_order"]):
            raise PermissionDenied
        dispute = get_object_or_404(Dispute.objects.select_related("payment"), pk=dispute_id)
        dossier = Dossier.of(dispute.payment)
        context = {
            "title": f"Evidence for dispute {dispute.pk}",
            "dispute": dispute,
            "payment": dispute.payment,
            "dossier": dossier,
            "order": dossier.order,
            # The bank gets what happened, without the queue's own workings.
            "history": [entry for entry in reversed(dossier.timeline) if "case" not in entry.evidence],
            "seller": [
                shop_settings().name,
                shop_settings().legal_details,
                shop_settings().email,
                settings.SITE_URL,
            ],
        }
        return self.page(request, "dispute_evidence", context)

    def about(self, record: Payment) -> dict[str, Any]:
        return {"title": f"Payment of {record.amount}"}

    @admin.display(description="Payment")
    def what(self, payment: Payment) -> str:
        return link(payment, payment.payment_id)

    @admin.display(description="Status")
    def status_badge(self, payment: Payment) -> str:
        badges = [badge(status_of(payment), "good" if payment.accepted else "")]
        if refunded := payment.refunded_minor:
            badges.append(badge("Refunded" if refunded >= payment.amount_minor else "Partly refunded"))
        if any(dispute.is_open for dispute in payment.disputes.all()):
            badges.append(badge("Disputed", "bad"))
        elif any(dispute.is_charged_back for dispute in payment.disputes.all()):
            badges.append(badge("Charged back", "bad"))
        return format_html_join(" ", "{}", ([each] for each in badges))

    @admin.display(description="About")
    def concerns(self, payment: Payment) -> str:
        return two_lines(payment.domain_name, payment.order or "No order")

    @admin.display(description="Amount")
    def money(self, payment: Payment) -> str:
        return str(payment.amount)

    @admin.display(description="Recorded")
    def recorded(self, payment: Payment) -> str:
        return moment(payment.recorded_at)
