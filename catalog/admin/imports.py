"""Upload, preview, confirm."""

from collections.abc import Sequence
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

from catalog.admin.import_forms import UploadForm, column_menus, word_menus
from catalog.admin.pages import actor_of, download, page, record
from catalog.models import Upload
from catalog.portfolio import tables
from catalog.portfolio.apply import StalePlan, apply_plan
from catalog.portfolio.columns import Column, ColumnError
from catalog.portfolio.entries import Options
from catalog.portfolio.export import as_csv
from catalog.portfolio.plan import Outcome, Plan, make_plan
from catalog.portfolio.report import detail, kinds_of_reason, summary
from catalog.portfolio.statuses import Word

PREVIEW_LIFETIME = timedelta(hours=24)
PREVIEW_ROWS = 100
PERMISSIONS = ["catalog.add_domain", "catalog.change_domain"]


@permission_required(PERMISSIONS, raise_exception=True)
def upload(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return _read(request, Upload.objects.none())
    return _ask(request, UploadForm())


def _read(request: HttpRequest, replaced: QuerySet[Upload]) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES)
    if not form.is_valid():
        return _ask(request, form)
    file = form.cleaned_data["file"]
    try:
        plan = make_plan(file, form.options())
    except tables.FileError as error:
        form.add_error("file", str(error))
        return _ask(request, form, error.columns if isinstance(error, ColumnError) else ())
    replaced.delete()
    Upload.objects.filter(created_at__lt=timezone.now() - PREVIEW_LIFETIME).delete()
    stored = Upload.objects.create(
        file_name=file.name, uploaded_by=cast(User, request.user), plan=plan.dump()
    )
    return redirect("admin:catalog_domain_preview", stored.pk)


def _ask(request: HttpRequest, form: UploadForm, columns: Sequence[Column] = ()) -> HttpResponse:
    """The upload page. After an error it keeps the choices that were sent."""
    options = form.options() if form.is_bound else Options()
    chosen = [Column(n, key, key, field, True) for n, (key, field) in enumerate(options.columns.items(), 1)]
    return page(
        request,
        "upload",
        form,
        title="Import names",
        column_menus=column_menus(columns or chosen),
        word_menus=word_menus([Word(word, meaning, True) for word, meaning in options.statuses.items()]),
        max_megabytes=tables.MAX_BYTES // tables.MEGABYTE,
        max_rows=f"{tables.MAX_ROWS:,}",
    )


@permission_required(PERMISSIONS, raise_exception=True)
def preview(request: HttpRequest, pk: int) -> HttpResponseBase:
    fresh = Upload.objects.filter(created_at__gte=timezone.now() - PREVIEW_LIFETIME)
    mine = fresh.filter(pk=pk, uploaded_by_id=request.user.pk)
    if "again" in request.GET and request.method == "POST":
        return _read(request, replaced=mine)
    if (stored := mine.first()) is None:
        return _gone(request)
    plan = Plan.load(bytes(stored.plan))
    if request.method == "POST":
        return _confirm(request, mine, stored.file_name, plan)
    if "report" in request.GET:
        rows = ((line.row, line.name.unicode, line.outcome, detail(line)) for line in plan.lines)
        return download(as_csv(chain([("row", "name", "outcome", "detail")], rows)), "import-report.csv")
    counts = plan.counts
    headings = {Outcome.SKIPPED: "Will be skipped", Outcome.CHANGED: "Will be changed"}
    headings |= {Outcome.ADDED: "Will be added", Outcome.UNCHANGED: "Already up to date"}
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
        UploadForm.showing(plan.options),
        title=f"Preview of {stored.file_name}",
        notes=plan.notes,
        reasons=kinds_of_reason(plan.having(Outcome.SKIPPED)[:PREVIEW_ROWS])[:3],
        column_menus=column_menus(plan.columns),
        word_menus=word_menus(plan.words),
        unknown_words=[word.written[:50] for word in plan.words if not word.meaning],
        has_doubts=counts[Outcome.SKIPPED] or all(column.field != "price" for column in plan.columns),
        sections=sections,
        writes=counts[Outcome.ADDED] + counts[Outcome.CHANGED],
    )


def _confirm(request: HttpRequest, stored: QuerySet[Upload], file_name: str, plan: Plan) -> HttpResponse:
    try:
        with transaction.atomic():
            if not stored.delete()[0]:  # of two clicks, one deletes the row
                return _gone(request)
            apply_plan(plan, f"{actor_of(request)}, importing {file_name}")
            record(request, file_name, summary(plan))
    except StalePlan as error:
        messages.error(request, str(error))
        return redirect("admin:catalog_domain_import")
    messages.success(request, f"Imported {file_name}: {summary(plan)}.")
    return redirect("admin:catalog_domain_changelist")


def _gone(request: HttpRequest) -> HttpResponse:
    messages.warning(request, "That preview has been imported already, was replaced, or has expired.")
    return redirect("admin:catalog_domain_changelist")
