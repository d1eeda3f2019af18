"""Invoices as staff see them, and the owners' own exchange rates."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html

from accounting.invoices import correcting
from accounting.invoices.models import ExchangeRate, Invoice
from accounting.invoices.pdf import download
from orders.billing.details import AddresseeForm
from orders.errors import Refusal
from orders.models import Order
from seller.owners_only import OwnersOnly

MAY_CORRECT = "orders.decide_payments"


@admin.register(Invoice)
class InvoiceAdmin(admin.ModelAdmin[Invoice]):
    list_display = ("pdf", "kind", "issued_on", "occasion", "sale", "buyer_name", "net", "tax", "total")
    list_display_links = None
    list_filter = ("kind", "issued_on")
    list_per_page = 40
    list_select_related = ("order",)
    ordering = ("-id",)
    search_fields = ("number",)
    introduction = "Invoices and credit notes. Search by their number, or by an order's."
    show_full_result_count = False

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("", guarded(self.changelist_view), name="accounting_invoice_changelist"),
            path("<slug:number>.pdf", guarded(self.show_pdf), name="invoice_pdf"),
            path("correct/<slug:number>/", guarded(self.correct), name="invoice_correct"),
        ]

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        number = search_term.strip().upper()
        column = "order__number" if number.startswith("DS-") else "number"
        return queryset.filter(**{column: number}) if number else queryset, False

    def has_view_permission(self, request: HttpRequest, obj: Invoice | None = None) -> bool:
        return request.user.has_perm("orders.view_order")

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_add_permission(self, request: HttpRequest, obj: Invoice | None = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission

    @admin.display(description="number")
    def pdf(self, invoice: Invoice) -> str:
        return format_html('<a href="{}">{}</a>', reverse("admin:invoice_pdf", args=[invoice]), invoice)

    @admin.display(description="order")
    def sale(self, invoice: Invoice) -> str:
        return format_html('<a href="{}">{}</a>', _page_of(invoice.order), invoice.order.domain_name)

    def show_pdf(self, request: HttpRequest, number: str) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        return download(get_object_or_404(Invoice, number=number))

    def correct(self, request: HttpRequest, number: str) -> HttpResponse:
        if not request.user.has_perm(MAY_CORRECT):
            raise PermissionDenied
        order = get_object_or_404(Order, number=number)
        if obstacle := correcting.obstacle(order):
            messages.error(request, obstacle)
            return redirect(_page_of(order))
        form = AddresseeForm(request.POST or None, initial=correcting.addressee_of(order))
        if form.is_valid():
            try:
                correcting.correct(order, form.cleaned_data, request.POST.get("seen", ""), by_staff=True)
            except Refusal as refusal:
                form.add_error(None, str(refusal))
            else:
                self.log_addition(request, order.invoices.latest("id"), "Corrected the name or address.")
                messages.success(request, "The credit note and the new invoice are issued.")
                return redirect(_page_of(order))
        context = {"title": f"Correct the invoices of {order}", "form": form}
        context |= self.admin_site.each_context(request) | {"facts": correcting.addressee_of(order)}
        return TemplateResponse(request, "admin/invoices/correct.html", context)


def _page_of(order: Order) -> str:
    return reverse("admin:orders_order_change", args=[order.pk])


@admin.register(ExchangeRate)
class ExchangeRateAdmin(OwnersOnly[ExchangeRate]):
    introduction = (
        "For invoices that state their tax in your own currency too. The shop fetches the European Central "
        "Bank's rates as it needs them. Add one only when a case asks for it."
    )
    list_display = ("day", "currency", "rate", "source")
    ordering = ("-day",)
