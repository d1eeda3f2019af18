from typing import Any
from urllib.parse import urlencode

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from catalog.paging import BoundedAdmin
from storefront.models import Enquiry


def _offer_if_allowed(request: HttpRequest) -> list[str]:
    return ["offer"] if request.user.has_perm("orders.add_privatelink") else []


@admin.register(Enquiry)
class EnquiryAdmin(BoundedAdmin[Enquiry]):
    introduction = _("Questions from before the shop took offers. Each was mailed to you: reply to it there.")
    list_filter = ("answered",)
    list_select_related = ("domain",)
    search_fields = ("email", "domain__name", "domain__display_name")
    ordering = ("-id",)
    readonly_fields = ("created_at", "domain", "email", "message", "offer")
    actions = ("mark_answered",)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        return ["created_at", "domain", "email", "opening", "answered", *_offer_if_allowed(request)]

    def get_fields(self, request: HttpRequest, obj: Enquiry | None = None) -> Any:
        return ["created_at", "domain", "email", "message", *_offer_if_allowed(request), "answered"]

    @admin.display(description=_("message"))
    def opening(self, enquiry: Enquiry) -> str:
        return Truncator(enquiry.message).chars(80)

    @admin.display(description=_("offer"))
    def offer(self, enquiry: Enquiry) -> str:
        query = urlencode({"name": enquiry.domain.name, "lead_email": enquiry.email})
        page = reverse("admin:orders_privatelink_add")
        return format_html('<a href="{}?{}">{}</a>', page, query, _("Make a private link"))

    @admin.action(description=_("Mark as answered"), permissions=["change"])
    def mark_answered(self, request: HttpRequest, enquiries: QuerySet[Enquiry]) -> None:
        enquiries.update(answered=True)
