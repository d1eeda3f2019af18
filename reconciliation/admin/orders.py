"""Every order, with or without a case, for answering "where is my purchase?"."""

from typing import Any

from django.contrib import admin
from django.db.models import Prefetch, Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from orders.models import Order
from orders.states import State, TransferStatus
from payments.models import Attempt
from payments.status import shown_status
from reconciliation.admin.lists import MenuFilter, badge, link, moment, two_lines
from reconciliation.admin.pages import RecordAdmin
from reconciliation.admin.search import Matches

Orders = QuerySet[Order]


class StateFilter(MenuFilter):
    title, parameter_name = _("State"), "state"

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, Any]]:
        return State.choices

    def queryset(self, request: HttpRequest, queryset: Orders) -> Orders:
        return queryset.filter(state__in={self.value()} & {*State.values}) if self.value() else queryset


@admin.register(Order)
class OrderAdmin(RecordAdmin[Order]):
    title, when_empty = _("Orders"), _("Nobody has ordered a name yet.")
    list_display = ("what", "status_badge", "buyer_address", "money", "facts", "placed")
    list_filter = (StateFilter,)
    ordering = ("-id",)
    search_fields = ("number",)

    def get_queryset(self, request: HttpRequest) -> Orders:
        attempts = Prefetch("attempts", Attempt.objects.defer("params"))
        return super().get_queryset(request).prefetch_related("domain", attempts)

    def matching(self, matches: Matches) -> Q:
        return matches.orders

    def about(self, record: Order) -> dict[str, Any]:
        return {"title": _("Order %s") % record.number}

    @admin.display(description=_("Order"))
    def what(self, order: Order) -> str:
        return two_lines(link(order, order.domain.display_name), order.number)

    @admin.display(description=_("State"))
    def status_badge(self, order: Order) -> str:
        return badge(State(order.state).label, order.state)

    @admin.display(description=_("Buyer"))
    def buyer_address(self, order: Order) -> str:
        return order.buyer_email

    @admin.display(description=_("Amount"))
    def money(self, order: Order) -> str:
        return str(order.amount)

    @admin.display(description=_("Payment and transfer"))
    def facts(self, order: Order) -> str:
        return two_lines(shown_status(order).label, TransferStatus(order.transfer_status).label)

    @admin.display(description=_("Placed"))
    def placed(self, order: Order) -> str:
        return moment(order.created_at)
