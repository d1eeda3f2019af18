"""An order's invoices, for its buyer."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from accounting.invoices import correcting
from accounting.invoices.pdf import download
from core.users import user_of
from orders.billing.details import AddresseeForm
from orders.errors import Refusal
from orders.models import Order
from storefront.views.orders import own_order, signed_in


@signed_in
def pdf(request: HttpRequest, number: str, invoice: str) -> HttpResponse:
    order = get_object_or_404(Order, buyer=user_of(request), number=number)
    return download(get_object_or_404(order.invoices, number=invoice))


@own_order
def addressee(request: HttpRequest, order: Order) -> HttpResponse:
    if obstacle := correcting.obstacle_for_buyer(order):
        messages.error(request, obstacle)
        return redirect("order", order.number)
    form = AddresseeForm(request.POST or None, initial=correcting.addressee_of(order))
    if form.is_valid():
        try:
            correcting.correct(order, form.cleaned_data, request.POST.get("seen", ""))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("The credit note and the new invoice are issued."))
            return redirect("order", order.number)
    context = {"order": order, "form": form, "facts": correcting.addressee_of(order)}
    return render(request, "storefront/addressee.html", context)
