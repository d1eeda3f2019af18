"""What a buyer does with a running lease, from its order page."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from fulfillment.leases import nameservers as lending
from orders.errors import Refusal
from orders.models import Order
from payments.leases import charging, ending, mandates
from storefront.lease_forms import InstalmentForm, NameserversForm
from storefront.views.limits import spend
from storefront.views.orders import action, own_order, show_order


@action
def pay(request: HttpRequest, order: Order) -> HttpResponse | None:
    spend(request, "order")
    form = InstalmentForm(request.POST)
    return redirect(charging.pay_by_link(order, **form.cleaned_data)) if form.is_valid() else None


@action
def change_card(request: HttpRequest, order: Order) -> HttpResponse:
    spend(request, "order")
    return redirect(mandates.change_card(order))


@own_order
def card_returned(request: HttpRequest, order: Order) -> HttpResponse:
    spend(request, "hand_over")
    mandates.buyer_returned(order)
    return redirect("order", order.number)


@action
def nameservers(request: HttpRequest, order: Order) -> HttpResponse | None:
    form = NameserversForm(request.POST)
    if not form.is_valid():
        return show_order(request, order, nameservers_form=form)
    spend(request, "hand_over")
    lending.ask(order, form.cleaned_data["nameservers"])
    messages.success(request, _("The seller has your nameservers. We will e-mail you their answer."))
    return None


@action
def end(request: HttpRequest, order: Order) -> None:
    if "understood" not in request.POST:
        raise Refusal(_("Please tick the box to end the lease. Nothing was ended."))
    spend(request, "order")
    ending.end_by_buyer(order)
