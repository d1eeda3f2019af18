from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from catalog import in_use, search, showcase
from catalog.models import Domain, RegistrarAccount
from catalog.names import InvalidName, parse_name
from catalog.paging import BoundedPaginator
from core import sql
from orders.errors import Refusal
from orders.sealing import buy_now_price
from storefront import previews, watching
from storefront.bursts import shared_page
from storefront.listings import listings_of, path_of
from storefront.search_form import SearchForm

PAGE_SIZE = 24
FEATURED_SHOWN = 12
NEWEST_SHOWN = 8
CATEGORIES_SHOWN = 12
SIMILAR_SHOWN = 4


@shared_page
def home(request: HttpRequest) -> HttpResponse:
    if not request.GET.keys().isdisjoint(["page", *SearchForm.base_fields]):
        return _list(request)
    featured, others = showcase.featured(FEATURED_SHOWN), showcase.newest(NEWEST_SHOWN + 1)
    if is_everything := len(others) <= NEWEST_SHOWN:
        others.sort(key=lambda domain: domain.name)
    shown = listings_of([*featured, *(each for each in others[:NEWEST_SHOWN] if each not in featured)])
    categories = in_use.categories()
    context = {
        "preview": previews.of_home(),
        "featured": shown[: len(featured)],
        "others": shown[len(featured) :],
        "is_everything": is_everything,
        "categories": categories[:CATEGORIES_SHOWN],
        "has_more_categories": len(categories) > CATEGORIES_SHOWN,
    }
    return render(request, "storefront/home.html", context)


@shared_page
def browse(request: HttpRequest, category: str = "") -> HttpResponse:
    return _list(request, category)


def _list(request: HttpRequest, category: str = "") -> HttpResponse:
    categories = in_use.categories()
    if category and category not in categories:
        raise Http404
    form = SearchForm(request.GET)
    paginator, number = BoundedPaginator(_found(form, category), PAGE_SIZE), request.GET.get("page")
    if request.GET.get("q") or form.is_filtered:
        paginator.count_just_past(number)
    page = paginator.get_page(number)
    context = {
        "preview": previews.of_list(
            category, path_of("category", category) if category else path_of("browse")
        ),
        "category": category,
        "categories": categories[:CATEGORIES_SHOWN],
        "has_more_categories": len(categories) > CATEGORIES_SHOWN,
        "form": form,
        "endings": search.endings(),
        "currencies": search.currencies(),
        "sorts": search.Sort.choices,
        "page": page,
        "listings": listings_of(page),
    }
    return render(request, "storefront/catalogue.html", context)


def _found(form: SearchForm, category: str) -> QuerySet[Domain]:
    if form.is_valid():
        try:
            return search.search(**form.cleaned_data, category=category)
        except search.SearchError as error:
            form.add_error(None, str(error))
    return Domain.objects.order_by("name").none()


def categories(request: HttpRequest) -> HttpResponse:
    return render(request, "storefront/categories.html", {"categories": in_use.categories()})


def public_domain(name: str) -> Domain:
    try:
        a_label = parse_name(name, allow_reserved=True).ascii
    except InvalidName:
        raise Http404 from None
    domain = sql.first(Domain, "SELECT * FROM catalog_domain WHERE name = %s", a_label)
    if domain is None or not domain.has_public_page:
        raise Http404
    if account := domain.account_id:
        domain.account = sql.first(
            RegistrarAccount, "SELECT * FROM catalog_registraraccount WHERE id = %s", account
        )
    return domain


@shared_page
def name(request: HttpRequest, name: str) -> HttpResponse:
    domain = public_domain(name)
    if request.method == "POST":  # An old page's enquiry, whose words the offer's form takes over.
        return redirect("offer", domain.name, preserve_request=True)
    listing, *similar = listings_of([domain, *showcase.similar_to(domain, SIMILAR_SHOWN + 2)])
    try:
        price, refusal = buy_now_price(domain), ""
    except Refusal as reason:
        price, refusal = None, str(reason)
    context = {
        "preview": previews.of_name(listing, price),
        "listing": listing,
        "domain": domain,
        "price": price,
        "refusal": refusal,
        "is_watched": listing.hold and watching.is_watching(request.user.pk, domain),
        "similar": [each for each in similar if not each.hold][:SIMILAR_SHOWN],
    }
    return render(request, "storefront/name.html", context)
