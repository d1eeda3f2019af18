from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from catalog import search
from catalog.models import Domain
from catalog.names import InvalidName, parse_name
from catalog.paging import BoundedPaginator
from orders.errors import Refusal
from orders.sealing import buy_now_price
from storefront import enquiries
from storefront.forms import EnquiryForm, SearchForm
from storefront.listings import listing_of, listings_of
from storefront.views.limits import spend

PAGE_SIZE = 24


def catalogue(request: HttpRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    page = BoundedPaginator(_found(form), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"form": form, "page": page, "listings": listings_of(page)}
    return render(request, "storefront/catalogue.html", context)


def _found(form: SearchForm) -> QuerySet[Domain]:
    if form.is_valid():
        try:
            return search.search(**form.cleaned_data)
        except search.SearchError as error:
            form.add_error(None, str(error))
    return Domain.objects.order_by("name").none()


def public_domain(name: str) -> Domain:
    try:
        a_label = parse_name(name, allow_reserved=True).ascii
    except InvalidName:
        raise Http404 from None
    domain = get_object_or_404(Domain.objects.select_related("account"), name=a_label)
    if not domain.has_public_page:
        raise Http404
    return domain


def name(request: HttpRequest, name: str) -> HttpResponse:
    domain = public_domain(name)
    form = EnquiryForm(initial={"email": getattr(request.user, "email", "")})
    if request.method == "POST" and (form := EnquiryForm(request.POST)).is_valid():
        spend(request, "enquire")
        enquiries.ask(domain, **form.cleaned_data)
        messages.success(request, _("Thank you. The seller will answer at %s.") % form.cleaned_data["email"])
        return redirect("name", domain.name)
    context = {"listing": listing_of(domain), "domain": domain, "form": form}
    try:
        context["price"] = buy_now_price(domain)
    except Refusal as refusal:
        context["refusal"] = str(refusal)
    return render(request, "storefront/name.html", context)
