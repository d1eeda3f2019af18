"""From a name, a private link or an accepted offer to Checkout."""

from dataclasses import replace
from datetime import timedelta

from allauth.account.adapter import get_adapter
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from catalog.models import Domain
from core.languages.active import active_language
from core.money import Money
from core.users import user_of
from orders.errors import BadDiscount, Refusal
from orders.models import PaymentMethod, PrivateLink
from orders.offers.negotiating import agreed_for_less
from orders.pricing.lease import LeaseTerms
from orders.pricing.quote import Quote
from orders.sealing import OrderRequest, buy_now_price, place_order, quote
from orders.timeline import Cause
from orders.timeline_kinds import Why
from orders.ways_to_pay import hold_for, ways_to_pay
from payments.collecting import unpaid
from payments.collecting.attempts import is_payable
from seller.lease_terms import LONGEST_LEASE
from seller.settings import shop_settings
from storefront import billing_step, leases
from storefront.forms import BuyForm
from storefront.listings import listing_of
from storefront.views.catalogue import public_domain
from storefront.views.limits import spend
from storefront.views.orders import to_checkout

_APPLIED = "discount applied to "
_TERMS = {str(months): months for months in range(2, LONGEST_LEASE + 1)}


@never_cache
@login_required
def buy(request: HttpRequest, name: str) -> HttpResponse:
    domain = public_domain(name)
    if request.method == "GET" and (agreed := agreed_for_less(user_of(request), domain)):
        return redirect(reverse("buy_agreed", args=[agreed.pk], query=request.GET))
    return purchase(request, domain)


@never_cache
def private(request: HttpRequest, token: str) -> HttpResponse:
    links = PrivateLink.objects.select_related("domain__account")
    link = get_object_or_404(links, token_digest=PrivateLink.digest(token))
    if request.method == "POST" and not request.user.is_authenticated:
        return redirect_to_login(request.path)
    return purchase(request, link.domain, link)


def purchase(request: HttpRequest, domain: Domain, link: PrivateLink | None = None) -> HttpResponse:
    wanted = OrderRequest(domain.name, private_link=link, language=active_language())
    if request.method != "POST":
        applied = BuyForm(request.session.pop(_APPLIED + domain.name, None))
        if not applied.is_valid():
            return _page(
                request, domain, replace(wanted, months=_TERMS.get(request.GET.get("months", ""), 1))
            )
        wanted = replace(wanted, **applied.choices)
        return _page(request, domain, wanted, accepts_terms=applied.cleaned_data["terms"])
    if "cancel" in request.POST:
        return _cancel_earlier_order(request, domain)
    form = BuyForm(request.POST)
    if not form.is_valid():
        return _page(request, domain, wanted, _("Nothing was ordered. Please check this page and try again."))
    wanted = replace(wanted, **form.choices, price_seen=form.price_seen)
    if wanted.discount_code:
        spend(request, "discount")
    billing = billing_step.as_sent(request)
    wanted = replace(wanted, billing=billing.details)
    if _terms_have_changed(request):
        changed = _("Nothing was ordered, because the terms of sale have changed. Please read them again.")
        return _page(request, domain, wanted, changed)
    # The Enter key applies a code that was just typed, and otherwise goes on.
    is_other_code = request.POST.get("enter", wanted.discount_code) != wanted.discount_code
    is_other_term = request.POST.get("months_shown", "1") != str(wanted.months)
    if "apply" in request.POST or is_other_code or is_other_term or billing.has_news:
        # By a redirect, so that Back from Checkout does not ask to send the form again.
        request.session[_APPLIED + domain.name] = {name: request.POST.get(name, "") for name in form.fields}
        return redirect(f"{request.path}?months={wanted.months}" if wanted.months > 1 else request.path)
    if not form.cleaned_data["terms"]:
        return _page(request, domain, wanted, _("Please accept the terms to order."))

    spend(request, "order")
    ip = get_adapter().get_client_ip(request)
    try:
        order = place_order(user_of(request), wanted, str(form.cleaned_data["form_key"]), ip)
    except Refusal as refusal:
        return _page(request, domain, wanted, str(refusal))
    return to_checkout(request, order)


def _terms_have_changed(request: HttpRequest) -> bool:
    """Since the page was shown. A request reads the settings once, so the order seals these very terms."""
    return request.POST.get("terms_seen") not in (None, shop_settings().terms_version)


def _cancel_earlier_order(request: HttpRequest, domain: Domain) -> HttpResponse:
    spend(request, "order")
    own = listing_of(domain).order
    if own and (own.buyer_id, own.number) == (request.user.pk, request.POST["cancel"]):
        try:
            if not unpaid.cancel(own, Cause.buyer(Why.CANCELLED_TO_REORDER)).holds_name:
                messages.success(request, _("Order %s is cancelled.") % own.number)
        except Refusal as refusal:
            messages.error(request, str(refusal))
    return redirect(request.path)


def _page(
    request: HttpRequest,
    domain: Domain,
    wanted: OrderRequest,
    problem: str = "",
    *,
    accepts_terms: bool = False,
) -> HttpResponse:
    """Always with today's price and a new key, so that what the buyer sees is what they would order."""
    if not LeaseTerms.of(domain, shop_settings()).allow(wanted.months):
        wanted = replace(wanted, months=1)
    listing = listing_of(domain).seen_by(request.user.pk)
    context: dict[str, object] = {"listing": listing, "domain": domain, "wanted": wanted, "problem": problem}
    context["accepts_terms"] = accepts_terms or (
        request.POST.get("terms") and not _terms_have_changed(request)
    )
    context["billing"] = billing = billing_step.as_kept(request)
    try:
        price = buy_now_price(domain, wanted.private_link)
        context |= {"price": price, "total": price, "ways": _holds_by_way(price)}
        quoted = quote(domain, replace(wanted, billing=billing.details))
        context |= {"total": quoted.total, "reduction": quoted.discount, "ways": _holds_by_way(quoted)}
        context |= leases.on_buy_page(domain, replace(wanted, billing=billing.details))
        context |= {"total": quoted.subtotal} if billing.is_awaited else {"sale": quoted}
    except BadDiscount as refusal:
        context |= {"bad_discount": str(refusal), "problem": ""}
        context |= leases.on_buy_page(domain, replace(wanted, discount_code=""))
    except Refusal as refusal:
        context["refusal"] = str(refusal)
    if (own := listing.order) and own.buyer_id == request.user.pk:
        is_same = context.get("total", own.amount) in (own.amount, own.list_price) or (
            "sale" in context and quoted.subtotal == own.list_price
        )
        if (
            own.first_paid_at
            or not is_payable(own)
            or (is_same and wanted.months in (1, own.instalment_count))
        ):
            messages.info(request, _("You already have an order for this name, at %s.") % own.amount)
            return redirect("order", own.number)
        context["earlier_order"] = own
    return render(request, "storefront/buy.html", context)


def _holds_by_way(price: Money | Quote) -> dict[PaymentMethod, timedelta]:
    return {way: hold_for(way) for way in ways_to_pay(price)}
