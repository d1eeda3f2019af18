"""Sales by month, for the admin's home page."""

from typing import Any

from django import template
from django.utils import timezone

from accounting.reports import charts
from accounting.reports.monthly import MONTHS, Sales, sales_by_month
from accounting.reports.selection import Selection
from core.money import Money
from seller.settings import shop_settings

register = template.Library()


@register.inclusion_tag("admin/home/sales.html")
def monthly_sales() -> dict[str, Any]:
    zone = shop_settings().zone
    return {"zone": zone, "currencies": [*map(_section, sales_by_month(timezone.now(), zone))]}


def _section(sales: Sales) -> dict[str, Any]:
    total, chart = sales.ledger.total, charts.timeline(sales.ledger, Selection())
    months = [
        {
            "day": day,
            "number": takings.purchases,
            "amount": Money(takings.sales_minor, total.currency),
            "column": column,
            "middle": f"{(place + 0.5) / MONTHS:.2%}",
        }
        for place, ((day, takings), column) in enumerate(
            zip(sales.ledger.days.items(), chart.columns, strict=True)
        )
    ]
    return {
        "total": Money(total.sales_minor, total.currency),
        "number": total.purchases,
        "elsewhere": Money(sales.elsewhere_minor, total.currency),
        "chart": chart,
        "months": months,
    }
