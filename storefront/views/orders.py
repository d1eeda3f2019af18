"""A buyer's own orders. Anybody else's is not found."""

from collections.abc import Callable
from functools import wraps

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRefresh

from accounting.invoices import correcting
from catalog.paging import BoundedPaginator
from core.users import user_of
from fulfillment.actions import buyer
from fulfillment.buyer_status.next_steps import Turn
from fulfillment.hand_over.plan import plan_for
from fulfillment.registrars.directory import KNOWN
from orders.errors import Refusal
from orders.models import Order
from orders.states import State
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments.collecting import checkout, unpaid
from storefront import leases
from storefront.forms import DestinationForm, ProblemForm
from storefront.lease_forms import NameserversForm
from storefront.order_summary import orders_of, summary_of, version_of
from storefront.views.limits import spend

PAGE_SIZE = 20
OrderView = Callable[[HttpRequest, Order], HttpResponse]


def signed_in(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @never_cache
    @wraps(view)
    def checked(request: HttpRequest, **arguments: str) -> HttpResponse:
        # A poll must not follow the redirect and paste the sign-in form into the page.
        if "HX-Request" in request.headers and not request.user.is_authenticated:
            return HttpResponseClientRefresh()
        return login_required(view)(request, **arguments)

    return checked


def own_order(view: OrderView) -> Callable[..., HttpResponse]:
    @signed_in
    @wraps(view)
    def found(request: HttpRequest, number: str) -> HttpResponse:
        return view(request, get_object_or_404(orders_of(user_of(request)), number=number))

    return found


def action(act: Callable[[HttpRequest, Order], HttpResponse | None]) -> Callable[..., HttpResponse]:
    """Acts on POST only. Unless it has an answer of its own, the order page follows, with any refusal."""

    @own_order
    @wraps(act)
    def acting(request: HttpRequest, order: Order) -> HttpResponse:
        try:
            if request.method == "POST" and (response := act(request, order)):
                return response
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect("order", order.number)

    return acting


@signed_in
def order_list(request: HttpRequest) -> HttpResponse:
    orders = orders_of(user_of(request)).order_by("-id")
    page = BoundedPaginator(orders, PAGE_SIZE).get_page(request.GET.get("page"))
    summaries = [summary_of(order) for order in page]
    version = version_of(summaries)
    if request.GET.get("seen") == version:
        return HttpResponse(status=204)
    may_change = any(summary.may_change for summary in summaries)
    context = {"page": page, "summaries": summaries, "version": version, "may_change": may_change}
    return render(request, "storefront/orders.html", context)


def show_order(request: HttpRequest, order: Order, **extra: object) -> HttpResponse:
    summary = summary_of(order)
    invoices = list(order.invoices.all()) if summary.progress.received_at else []
    transfer, version = summary.transfer, version_of([summary]) + (invoices[-1].number if invoices else "")
    if request.method == "GET" and request.GET.get("seen") == version:
        return HttpResponse(status=204)
    context = {
        "order": order,
        "domain": order.domain,
        "summary": summary,
        "transfer": transfer,
        "turn": summary.progress.turn,
        "version": version,
        "problem_form": ProblemForm(),
        "invoices": invoices,
        "may_correct": invoices and not correcting.obstacle_for_buyer(order),
    }
    if order.is_lease:
        context |= {"lease": leases.running(order), "nameservers_form": NameserversForm()}
    if transfer:
        context["registrar"] = KNOWN.get(transfer.destination)
    if transfer and summary.progress.turn == Turn.CHOOSE_DESTINATION:
        context |= {"destination_form": DestinationForm(transfer), "plan": plan_for(order.domain)}
    return render(request, "storefront/order.html", context | extra)


order_page = own_order(show_order)


@own_order
def returned(request: HttpRequest, order: Order) -> HttpResponse:
    unpaid.buyer_returned(order)
    return redirect("order", order.number)


def to_checkout(request: HttpRequest, order: Order) -> HttpResponse:
    if order.state == State.LEASING:  # From a page that still asked for the first instalment.
        return redirect("order", order.number)
    try:
        return redirect(checkout.pay(order))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("order", order.number)


@action
def pay(request: HttpRequest, order: Order) -> HttpResponse:
    spend(request, "order")
    return to_checkout(request, order)


@action
def cancel(request: HttpRequest, order: Order) -> None:
    spend(request, "order")
    unpaid.cancel(order, Cause.buyer(Why.CANCELLED))


@action
def destination(request: HttpRequest, order: Order) -> HttpResponse | None:
    form = DestinationForm(buyer.awaiting_destination(order), request.POST)
    if form.is_valid():
        try:
            buyer.choose_destination(order, form.destination, form.cleaned_data["recipient"])
            return None
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    return show_order(request, order, destination_form=form)


@action
def code(request: HttpRequest, order: Order) -> HttpResponse:
    """The code is in this one answer and nowhere else: a redirect would need somewhere to keep it."""
    spend(request, "show_code")
    shown = buyer.reveal_code(order)
    return show_order(request, orders_of(user_of(request)).get(pk=order.pk), code=shown)


@action
def received(request: HttpRequest, order: Order) -> None:
    spend(request, "hand_over")
    buyer.confirm_received(order)


@action
def problem(request: HttpRequest, order: Order) -> HttpResponse | None:
    form = ProblemForm(request.POST)
    if not form.is_valid():
        return show_order(request, order, problem_form=form)
    spend(request, "hand_over")
    buyer.report_problem(order, form.cleaned_data["problem"])
    messages.success(request, _("Thank you. The seller has your report and will e-mail you."))
    return None


@own_order
def terms(request: HttpRequest, order: Order) -> HttpResponse:
    return render(request, "storefront/order_terms.html", {"order": order})
