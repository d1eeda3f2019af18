"""The parts of the admin that every page, or the home page, shows."""

from typing import Any, NamedTuple

from django import template
from django.conf import settings
from django.db.models import Count, Q
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from orders.models import ReviewCase, Shop
from reconciliation import health, wording
from reconciliation.admin import evidence, lists, releases
from reconciliation.admin.cases import BY_URGENCY, deadline_of
from reconciliation.models import Run

register = template.Library()
register.filter("admin_url", lists.url_of)
register.filter("deadline", deadline_of)
register.filter("in_words", evidence.in_words)
register.filter("plain", evidence.plain)
register.filter("moment", lists.moment)
register.filter("say", wording.say)
register.filter("what", wording.what_of)
register.filter("who", wording.who_of)
register.filter("why", wording.why_of)

FIRST_CASES, MOST_COUNTED = 8, 999
MAIN_MENU = {
    "ReviewCase": _("Needs review"),
    "Order": _("Orders"),
    "Payment": _("Payments"),
    "Domain": _("Domains"),
    "Offer": _("Offers"),
    "Report": _("Reports"),
}
FURTHER_MENU = (
    "Lease",
    "Payout",
    "ClosedMonth",
    "ShopSettings",
    "Rehearsal",
    "PrivateLink",
    "Enquiry",
    "DiscountCode",
    "RegistrarAccount",
    "Marketplace",
    "Run",
    "User",
    "Group",
    "ApiToken",
)


class MenuItem(NamedTuple):
    label: str
    url: str
    is_current: bool


@register.simple_tag
def in_test_mode() -> bool:
    return not settings.LIVE


@register.simple_tag
def alerts() -> list[health.Alert]:
    return health.alerts()


@register.simple_tag
def menu(request: HttpRequest, apps: list[dict[str, Any]]) -> dict[str, list[MenuItem]]:
    """The pages that this person may see, in the order in which they are needed and not by app."""
    pages = {page["object_name"]: page for app in apps for page in app["models"] if page["admin_url"]}
    main = [name for name in MAIN_MENU if name in pages]
    further = [name for name in dict.fromkeys([*FURTHER_MENU, *pages]) if name in pages and name not in main]

    def item(name: str) -> MenuItem:
        url = pages[name]["admin_url"]
        return MenuItem(str(MAIN_MENU.get(name, pages[name]["name"])), url, request.path.startswith(url))

    return {"main": [*map(item, main)], "further": [*map(item, further)]}


@register.simple_tag
def queue_summary() -> dict[str, object]:
    cases = ReviewCase.objects.open().order_by(*BY_URGENCY)
    counted = cases[: MOST_COUNTED + 1].aggregate(
        open=Count("pk"), overdue=Count("pk", filter=Q(due_at__lt=timezone.now()))
    )
    more = "+" if counted["open"] > MOST_COUNTED else ""
    return {
        "first": cases.prefetch_related("order__domain", "assignee")[:FIRST_CASES],
        "open": f"{min(counted['open'], MOST_COUNTED)}{more}",
        "overdue": f"{min(counted['overdue'], MOST_COUNTED)}{more}" if counted["overdue"] else "",
    }


@register.simple_tag
def shop_health() -> dict[str, object]:
    ages, switches = health.queue_ages().items(), releases.latest_switches()
    return {
        "queues": [(queue, int(age.total_seconds()), age > health.OLD_WORK) for queue, age in ages],
        "last_sweep": health.last_good_sweep(),
        "runs": Run.objects.sweeps().order_by("-id")[:3],
        "shop": Shop.objects.first(),
        "switches": switches,
        "switch_facts": releases.switch_facts(switches),
    }
