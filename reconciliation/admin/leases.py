"""Every lease, with what is overdue and what is still to come."""

from typing import Any

from django.contrib import admin
from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from core.languages.dates import day_in_words
from core.money import Money
from orders.models import Instalment, Order
from orders.states import State
from payments.leases.position import Position
from payments.models import Attempt, Payment
from reconciliation.admin.lists import MenuFilter, ReadOnlyAdmin, badge, link, two_lines
from reconciliation.admin.orders import OrderAdmin
from reconciliation.admin.search import search
from reconciliation.models import Lease

Leases = QuerySet[Lease]

_RUNNING = Q(
    instalment_count__gt=1, paid_at=None, closed_as="", money_returned=False, lease_ended_at=None
) & Q(first_paid_at__isnull=False)


def _unpaid() -> QuerySet[Instalment]:
    number = OuterRef("number")
    purchases = Payment.objects.filter(
        order=OuterRef("order"), accepted=True, instalment__lte=number, last_instalment__gte=number
    )
    return Instalment.objects.filter(~Exists(purchases))


def outlook() -> dict[str, list[Money]]:
    """The unpaid instalments of all running leases, in each currency by itself."""
    owed = _unpaid().filter(order__in=Order.objects.filter(_RUNNING))
    is_due = Q(due_at__lte=timezone.now())
    rows = owed.values_list("order__currency").annotate(
        overdue=Sum("amount_minor", filter=is_due, default=0),
        to_come=Sum("amount_minor", filter=~is_due, default=0),
    )
    return {
        "overdue": [Money(int(minor), currency) for currency, minor, _ in sorted(rows) if minor],
        "to_come": [Money(int(minor), currency) for currency, _, minor in sorted(rows) if minor],
    }


class StandingFilter(MenuFilter):
    title, parameter_name = "Show", "standing"

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, str]]:
        return [
            ("running", "Running"),
            ("overdue", "Overdue"),
            ("paid", "Paid in full"),
            ("ended", "Ended early"),
        ]

    def queryset(self, request: HttpRequest, queryset: Leases) -> Leases:
        is_overdue = Exists(_unpaid().filter(order=OuterRef("pk"), due_at__lte=timezone.now()))
        conditions = {
            "running": _RUNNING,
            "overdue": _RUNNING & Q(is_overdue),
            "paid": Q(paid_at__isnull=False, money_returned=False),
            "ended": Q(lease_ended_at__isnull=False) | Q(money_returned=True) | Q(closed_as__gt=""),
        }
        return queryset.filter(conditions.get(self.value() or "", Q()))


@admin.register(Lease)
class LeaseAdmin(ReadOnlyAdmin[Lease]):
    title, when_empty = (
        "Leases",
        "Nobody has leased a name yet. Leases are allowed in Settings, or on a name.",
    )
    change_list_template = "admin/queue/leases.html"
    list_display = ("what", "standing", "buyer_address", "paid", "overdue", "to_come", "next_instalment")
    list_filter = (StandingFilter,)
    list_per_page = 20  # Each row brings up to 60 instalments and as many payments.
    ordering = ("-id",)
    search_fields, search_help_text = ("number",), OrderAdmin.search_help_text

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Lease | None = None) -> bool:
        return request.user.has_perm("orders.view_order")

    def get_queryset(self, request: HttpRequest) -> Leases:
        has_money = Exists(Payment.objects.filter(order=OuterRef("pk")))
        attempts = Prefetch("attempts", Attempt.objects.defer("params"))
        leases = Lease.objects.filter(has_money, instalment_count__gt=1)
        return leases.prefetch_related("domain", "instalments", "payments", "mandates", attempts)

    def get_search_results(
        self, request: HttpRequest, queryset: Leases, search_term: str
    ) -> tuple[Leases, bool]:
        return queryset.filter(search(search_term).orders) if search_term else queryset, False

    def record_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        return redirect("admin:orders_order_change", pk)

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        response = super().changelist_view(request)
        if context := getattr(response, "context_data", None):
            context["outlook"] = outlook()
        return response

    @admin.display(description="Lease")
    def what(self, lease: Lease) -> str:
        return two_lines(link(lease, lease.domain.display_name), lease.number)

    @admin.display(description="State")
    def standing(self, lease: Lease) -> str:
        if lease.lease_ended_at:
            return badge("Ended early" if lease.closed_as else "Ending")
        return badge(State(lease.state).label, lease.state)

    @admin.display(description="Buyer")
    def buyer_address(self, lease: Lease) -> str:
        return lease.buyer_email

    @admin.display(description="Paid")
    def paid(self, lease: Lease) -> str:
        position = Position(lease)
        return two_lines(position.paid, f"{position.paid_count} of {lease.instalment_count}")

    @admin.display(description="Overdue")
    def overdue(self, lease: Lease) -> str:
        late = [each for each in _owed(lease) if each.due_at <= timezone.now()]
        return (
            two_lines(badge(_sum(late), "urgency-1"), f"since {day_in_words(late[0].due_at)}") if late else ""
        )

    @admin.display(description="Still to come")
    def to_come(self, lease: Lease) -> str:
        later = [each for each in _owed(lease) if each.due_at > timezone.now()]
        return two_lines(_sum(later), f"until {day_in_words(later[-1].due_at)}") if later else ""

    @admin.display(description="Next charge")
    def next_instalment(self, lease: Lease) -> str:
        if not _owed(lease):
            return ""
        at = Position(lease).charge_at
        return "On hold" if lease.state != State.LEASING else day_in_words(at) if at else "The buyer must pay"


def _owed(lease: Lease) -> list[Instalment]:
    position = Position(lease)
    return position.owed if position.has_begun and not lease.lease_ended_at else []


def _sum(instalments: list[Instalment]) -> Money:
    return Money(sum(each.amount_minor for each in instalments), instalments[0].order.currency)
