"""The papers of an order that are not invoices: the pro-forma before paying, and the receipt after."""

from copy import copy

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from core.locks import lock_subject
from orders.models import Billing, Order
from storefront.forms import BillingForm
from storefront.models import BillingDetails
from storefront.order_summary import summary_of
from storefront.views.orders import own_order


@own_order
def pro_forma(request: HttpRequest, order: Order) -> HttpResponse:
    summary = summary_of(order)
    if not summary.progress.instructions:
        messages.info(request, _("There is a pro-forma invoice only while a payment by bank is awaited."))
        return redirect("order", order.number)
    context = {"order": order, "summary": summary, "billing": _as_sealed(order)}
    return render(request, "storefront/pro_forma.html", context)


def _as_sealed(order: Order) -> BillingDetails | None:
    if sealed := Billing.objects.filter(order=order).first():
        return BillingDetails(company=sealed.name, address=sealed.address, tax_id=sealed.vat_id)
    return None


@own_order
def receipt(request: HttpRequest, order: Order) -> HttpResponse:
    summary = summary_of(order)
    if not summary.progress.received_at:
        messages.info(request, _("There is a receipt once a payment has arrived."))
        return redirect("order", order.number)
    with transaction.atomic():
        if request.method == "POST":
            lock_subject(f"billing:{order.pk}")
        billing = BillingDetails.objects.filter(order=order).first()
        form = None
        if sealed := _as_sealed(order):
            billing = sealed
        elif not order.payments.filter(disputes__isnull=False).exists():
            form = BillingForm(request.POST or None, instance=copy(billing) or BillingDetails(order=order))
        if form and form.is_valid():
            form.save()
            return redirect("receipt", order.number)
    if request.method == "POST" and not form:
        messages.error(request, _("These details can no longer be changed here. Write to the seller."))
    context = {"order": order, "summary": summary, "billing": billing, "form": form}
    return render(request, "storefront/receipt.html", context)
