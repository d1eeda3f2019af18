"""Making an offer, and the buyer's side of the negotiation. Anybody else's is not found."""

from urllib.parse import urlencode

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from catalog.paging import BoundedPaginator
from core.users import user_of
from orders.errors import Refusal
from orders.offers import rules
from orders.offers.models import Offer, OfferQuerySet, OfferStatus, Party
from orders.offers.negotiating import make_offer
from orders.offers.wording import headline
from storefront import offer_drafts
from storefront.listings import listing_of
from storefront.offer_forms import MoveForm, OfferForm, showing_objections
from storefront.views import buying, sign_in
from storefront.views.catalogue import public_domain
from storefront.views.limits import spend
from storefront.views.orders import PAGE_SIZE


@never_cache
def offer(request: HttpRequest, name: str) -> HttpResponse:
    domain, is_signed_in = public_domain(name), request.user.is_authenticated
    own = _own(request).live().filter(domain=domain).first() if is_signed_in else None
    draft = offer_drafts.waiting(request, reverse("offer", args=[domain.name]))
    if request.method != "POST" and own and not (own.is_overdue or draft):
        return redirect("negotiation", own.pk)
    initial = {"amount": request.GET.get("amount", "")[:40]}
    if draft:
        initial = offer_drafts.as_typed(draft) | {
            "email": request.session.get(sign_in.ASKED, {}).get("address")
        }
    data = request.POST if request.method == "POST" else None
    form = OfferForm(domain, data, is_signed_in=is_signed_in, initial=initial)
    context = {"domain": domain, "listing": listing_of(domain), "form": form, "own": own}
    try:
        rules.check_takes_offers(domain, request.user.pk)
    except Refusal as refusal:
        return render(request, "storefront/offer.html", context | {"refusal": str(refusal)})
    if form.is_valid() and (response := _send(request, form)):
        return response
    return render(request, "storefront/offer.html", context)


def _send(request: HttpRequest, form: OfferForm) -> HttpResponse | None:
    spend(request, "offer")
    if request.user.is_authenticated:
        with showing_objections(form):
            made = make_offer(user_of(request), form.request)
            request.session.pop(offer_drafts.DRAFT, None)
            return redirect("negotiation", made.pk)
    elif sign_in.send_code(request, form):
        offer_drafts.keep(request, form.request)
        place = urlencode({"next": reverse("offer", args=[form.domain.name])})
        return redirect(f"{reverse('account_confirm_login_code')}?{place}")
    return None


@never_cache
@login_required
def offer_list(request: HttpRequest) -> HttpResponse:
    page = BoundedPaginator(_own(request).order_by("-id"), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "storefront/offers.html", {"page": page})


@never_cache
@login_required
def negotiation(request: HttpRequest, number: int) -> HttpResponse:
    offer = get_object_or_404(_own(request), pk=number)
    form = MoveForm(offer, request.POST if request.method == "POST" else None)
    if form.is_bound:
        spend(request, "negotiate")
        if form.submit():
            return redirect("negotiation", offer.pk)
        offer = _own(request).get(pk=number)
    listing = listing_of(offer.domain)
    context = {
        "offer": offer,
        "domain": offer.domain,
        "listing": listing.seen_by(offer.buyer_id),
        "order": listing.order if listing.order and listing.order.buyer_id == offer.buyer_id else None,
        "thread": [(move, headline(move, Party.BUYER)) for move in offer.moves.all()],
        "refusals": rules.refusals(offer, Party.BUYER),
        "form": form,
    }
    return render(request, "storefront/negotiation.html", context)


@never_cache
@login_required
def buy_agreed(request: HttpRequest, number: int) -> HttpResponse:
    offer = get_object_or_404(_own(request), pk=number)
    if offer.status != OfferStatus.ACCEPTED:
        return redirect("negotiation", offer.pk)
    return buying.purchase(request, offer.domain, offer.agreed_price)


def _own(request: HttpRequest) -> OfferQuerySet:
    return Offer.objects.filter(buyer=user_of(request)).select_related("buyer", "domain__account")
