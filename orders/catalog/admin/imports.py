"""Upload, preview, confirm."""

from datetime import timedelta
from itertools import chain
from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.catalog.admin.import_forms import UploadForm
from orders.catalog.admin.pages import download, page, record
from orders.catalog.models import Upload
from orders.catalog.portfolio import tables
from orders.catalog.portfolio.apply import StalePlan, apply_plan
from orders.catalog.portfolio.export import as_csv
from orders.catalog.portfolio.plan import Outcome, Plan, make_plan
from orders.catalog.portfolio.report import detail, summary

PREVIEW_LIFETIME = timedelta(hours=24)
PREVIEW_ROWS = 100
PERMISSIONS = ["catalog.add_domain", "catalog.change_domain"]


@permission_required(PERMISSIONS, raise_exception=True)
def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            plan = make_plan(file, form.options())
        except tables.FileError as error:
            form.add_error("file", str(error))
        else:
            Upload.objects.filter(created_at__lt=timezone.now() - PREVIEW_LIFETIME).delete()
            stored = Upload.objects.create(
                file_name=file.name, uploaded_by=cast(User, request.user), plan=plan.dump()
            )
            return redirect("admin:catalog_domain_preview", stored.pk)
    limits = {"max_megabytes": tables.MAX_BYTES // tables.MEGABYTE, "max_rows": f"{tables.MAX_ROWS:,}"}
    return page(request, "upload", form, title=_("Import names"), **limits)


@permission_required(PERMISSIONS, raise_exception=True)
def preview(request: HttpRequest, pk: int) -> HttpResponseBase:
    fresh = Upload.objects.filter(created_at__gte=timezone.now() - PREVIEW_LIFETIME)
    mine = fresh.filter(pk=pk, uploaded_by_id=request.user.pk)
    if (stored := mine.first()) is None:
        return _gone(request)
    plan = Plan.load(bytes(stored.plan))
    if request.method == "POST":
        return _confirm(request, mine, stored.file_name, plan)
    if "report" in request.GET:
        rows = ((line.row, line.name.unicode, line.outcome, detail(line)) for line in plan.lines)
        return download(as_csv(chain([("row", "name", "outcome", "detail")], rows)), "import-report.csv")
    counts = plan.counts
    headings = {Outcome.SKIPPED: _("Will be skipped"), Outcome.CHANGED: _("Will be changed")}
    headings |= {Outcome.ADDED: _("Will be added"), Outcome.UNCHANGED: _("Already up to date")}
    sections = [
        {
            "heading": heading,
            "count": counts[outcome],
            "more": max(counts[outcome] - PREVIEW_ROWS, 0),
            "lines": [(line, detail(line)) for line in plan.having(outcome)[:PREVIEW_ROWS]],
        }
        for outcome, heading in headings.items()
        if counts[outcome]
    ]
    return page(
        request,
        "preview",
        title=_("Preview of %s") % stored.file_name,
        notes=plan.notes,
        sections=sections,
        writes=counts[Outcome.ADDED] + counts[Outcome.CHANGED],
    )


def _confirm(request: HttpRequest, stored: QuerySet[Upload], file_name: str, plan: Plan) -> HttpResponse:
    try:
        with transaction.atomic():
            if not stored.delete()[0]:  # of two clicks, one deletes the row
                return _gone(request)
            apply_plan(plan)
            record(request, file_name, summary(plan))
    except StalePlan as error:
        messages.error(request, str(error))
        return redirect("admin:catalog_domain_import")
    messages.success(
        request, _("Imported %(file)s: %(summary)s.") % {"file": file_name, "summary": summary(plan)}
    )
    return redirect("admin:catalog_domain_changelist")


def _gone(request: HttpRequest) -> HttpResponse:
    messages.warning(request, _("That preview has been imported already, or has expired."))
    return redirect("admin:catalog_domain_changelist")
