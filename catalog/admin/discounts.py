from django.contrib import admin
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpRequest

from catalog.admin.forms import DiscountForm
from catalog.claims import sales
from catalog.models import DiscountCode
from catalog.paging import BoundedAdmin


@admin.register(DiscountCode)
class DiscountCodeAdmin(BoundedAdmin[DiscountCode]):
    form = DiscountForm
    fields = ("code", "percent_off", "amount_off", "currency", "starts_at", "ends_at", "max_uses", "active")
    list_display = ("code", "discount", "used", "starts_at", "ends_at", "active")
    list_filter = ("active",)
    search_fields = ("code",)
    ordering = ("code",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[DiscountCode]:
        # A subquery, so that orders are counted only for the codes on the page.
        in_use = sales().holding().filter(discount=OuterRef("pk"))
        uses = in_use.values("discount").annotate(uses=Count("*")).values("uses")
        return super().get_queryset(request).annotate(uses=Subquery(uses))

    @admin.display(description="discount")
    def discount(self, code: DiscountCode) -> str:
        return str(code.amount_off or f"{code.percent_off}%")

    @admin.display(description="uses")
    def used(self, code: DiscountCode) -> str:
        uses = getattr(code, "uses", None) or 0
        if code.max_uses is None:
            return str(uses)
        return f"{uses} of {code.max_uses}"
