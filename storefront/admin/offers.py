"""The seller's inbox of offers, and their side of each negotiation."""

from typing import Any

from django.contrib import admin
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.html import format_html

from catalog.models import Domain
from catalog.paging import BoundedAdmin
from catalog.search import matching
from catalog.visits import visits_by_day
from core.users import user_of
from orders.offers import rules
from orders.offers.models import LIVE, Offer, OfferStatus, Party
from orders.offers.wording import STATUS_FOR_SELLER, headline
from orders.people import mailbox_of
from orders.ways_to_pay import ways_to_pay
from seller.settings import shop_settings
from storefront.offer_forms import MoveForm

OTHERS_SHOWN, RECENT_DAYS = 10, 30
_SHOWN = {
    "waiting": ("Waiting for you", Q(waiting_since__isnull=False)),
    "live": ("Under way", Q(status__in=LIVE)),
    "agreed": ("Agreed, not yet paid", Q(status=OfferStatus.ACCEPTED)),
    "ended": ("Ended", ~Q(status__in=LIVE)),
}


class ShowFilter(admin.SimpleListFilter):
    title, parameter_name, template = "Show", "show", "admin/queue/filter.html"

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, str]]:
        return [(key, label) for key, (label, _which) in _SHOWN.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Offer]) -> QuerySet[Offer]:
        return queryset.filter(_SHOWN.get(self.value() or "", ("", Q()))[1])


def _two_lines(first: object, second: object) -> str:
    return format_html("{} <small>{}</small>", first, second)


def _badge(offer: Offer) -> str:
    words = STATUS_FOR_SELLER[offer.status]
    if offer.status == OfferStatus.OPEN and not offer.waiting_since:
        words = "Open"  # The seller has written, and named no amount.
    elif offer.status != OfferStatus.OPEN and offer.waiting_since:
        words = "The buyer wrote"
    tone = "warn" if offer.waiting_since else "good" if offer.status in ("accepted", "bought") else ""
    return format_html('<span class="badge {}">{}</span>', tone, words)


@admin.register(Offer)
class OfferAdmin(BoundedAdmin[Offer]):
    when_empty = "Nobody has made an offer yet. Each name's page has the button."
    change_list_template = "admin/queue/list.html"
    actions = None
    list_display = ("name", "who", "offered", "now", "interest")
    list_filter = (ShowFilter,)
    list_select_related = ()
    ordering = ("waiting_since", "-id")  # Those who have waited longest, and then the newest.
    search_fields = ("domain",)
    search_help_text = "Domain or e-mail"
    sortable_by = ()

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Offer | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Offer | None = None) -> bool:
        return False

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup == ShowFilter.parameter_name

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path(
                "",
                guarded(self.changelist_view),
                {"extra_context": {"title": "Offers"}},
                "offers_offer_changelist",
            ),
            path("<int:pk>/change/", guarded(self.negotiation), name="offers_offer_change"),
        ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Offer]:
        return super().get_queryset(request).prefetch_related("buyer", "domain__interest")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Offer], search_term: str
    ) -> tuple[QuerySet[Offer], bool]:
        text = search_term.strip().replace("\0", "")
        if "@" in text:
            return queryset.filter(mailbox=mailbox_of(text)), False
        return queryset.filter(domain__in=Domain.objects.filter(matching(text))) if text else queryset, False

    def name(self, offer: Offer) -> str:
        return format_html("<strong>{}</strong>", offer.domain)

    @admin.display(description="from")
    def who(self, offer: Offer) -> str:
        known_as = ", ".join(filter(None, [offer.buyer_name, offer.company]))
        return _two_lines(known_as or offer.buyer.email or "Erased", offer.buyer.email if known_as else "")

    @admin.display(description="amount")
    def offered(self, offer: Offer) -> str:
        price = offer.domain.price
        return _two_lines(offer.amount.short, f"Price {price.short}" if price else "Price on request")

    def now(self, offer: Offer) -> str:
        since = f"asked {naturaltime(offer.waiting_since)}" if offer.waiting_since else ""
        return _two_lines(_badge(offer), since)

    @admin.display(description="the name has had")
    def interest(self, offer: Offer) -> str:
        totals = offer.domain.interest
        visits = f"{totals.visits:,} visit{pluralize(totals.visits)} in a year"
        best = (totals.best_offer or offer.amount).short
        return _two_lines(visits, f"{totals.offers} offer{pluralize(totals.offers)}, the best {best}")

    def negotiation(self, request: HttpRequest, pk: int) -> HttpResponse:
        may_answer = request.user.has_perm("offers.answer_offers")
        if not self.has_view_permission(request) or (request.method == "POST" and not may_answer):
            raise PermissionDenied
        offer = get_object_or_404(self.get_queryset(request), pk=pk)
        form = MoveForm(offer, request.POST if request.method == "POST" else None)
        if form.is_bound:
            if form.submit(staff=user_of(request)):
                self.message_user(request, "Done. The buyer will get a mail about it.")
                return redirect(request.path)
            offer = self.get_queryset(request).get(pk=pk)
        context = self.admin_site.each_context(request) | _surroundings(offer)
        context |= {"opts": self.opts, "list_title": "Offers", "form": form, "may_answer": may_answer}
        return TemplateResponse(request, "admin/offers/negotiation.html", context)


def _surroundings(offer: Offer) -> dict[str, Any]:
    others = Offer.objects.exclude(pk=offer.pk).select_related("buyer", "domain").order_by("-id")
    lists = {
        "Other offers for this name": others.filter(domain=offer.domain_id),
        "This buyer's offers for other names": others.filter(buyer=offer.buyer_id).exclude(
            domain=offer.domain_id
        ),
    }
    return {
        "title": f"Offer for {offer.domain}",
        "offer": offer,
        "domain": offer.domain,
        "can_be_paid": bool(ways_to_pay(offer.amount)),
        "selling": shop_settings(),
        "badge": _badge(offer),
        "thread": [(move, headline(move, Party.SELLER)) for move in offer.moves.select_related("staff")],
        "refusals": rules.refusals(offer, Party.SELLER),
        "order": offer.agreed_price and offer.agreed_price.orders.order_by("pk").last(),
        "recent_visits": sum(visits_by_day(offer.domain, timezone.localdate(), RECENT_DAYS).values()),
        "others": {
            title: [(each, _badge(each)) for each in rows[:OTHERS_SHOWN]] for title, rows in lists.items()
        },
    }
