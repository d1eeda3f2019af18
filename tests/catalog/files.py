"""Making portfolio files, importing them, and looking at the result."""

import io
from pathlib import Path

from django.core.management import call_command
from openpyxl import Workbook

from catalog.models import Domain
from catalog.portfolio.apply import apply_plan
from catalog.portfolio.entries import Options
from catalog.portfolio.plan import make_plan

PORTFOLIOS = Path(__file__).parent / "portfolios"


def plan_for(content, **options):
    return make_plan(
        io.BytesIO(content.encode() if isinstance(content, str) else content), Options(**options)
    )


def imported(content, **options):
    plan = plan_for(content, **options)
    apply_plan(plan, "import")
    return plan


def outcomes(plan):
    return [line.outcome for line in plan.lines]


def prices():
    return {domain.display_name: domain.price and str(domain.price) for domain in Domain.objects.all()}


def listed(name="harbor.example", price_minor=240000, currency="EUR", **fields):
    return Domain.objects.create(name=name, price_minor=price_minor, currency=currency, **fields)


def run(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output)
    return output.getvalue()


def xlsx(*sheets):
    workbook, content = Workbook(), io.BytesIO()
    for number, rows in enumerate(sheets):
        sheet = workbook.create_sheet() if number else workbook.active
        for row in rows:
            sheet.append(row)
    workbook.save(content)
    return content.getvalue()
