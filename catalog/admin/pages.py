"""What the catalogue's own admin pages share."""

from collections.abc import Iterator
from typing import Any, cast

from django import forms
from django.contrib import admin
from django.contrib.admin.helpers import AdminForm
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.db.models import BigIntegerField, Func, Sum
from django.http import HttpRequest, StreamingHttpResponse
from django.template.response import TemplateResponse

from catalog.models import Domain


def page(
    request: HttpRequest, template: str, form: forms.Form | None = None, **context: Any
) -> TemplateResponse:
    if form is not None:
        context |= {"form": form, "fieldsets": AdminForm(form, [(None, {"fields": list(form.fields)})], {})}  # type: ignore[arg-type]
    context |= {**admin.site.each_context(request), "opts": Domain._meta}
    return TemplateResponse(request, f"admin/catalog/{template}.html", context)


def download(chunks: Iterator[str], file_name: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{file_name}"'}
    return StreamingHttpResponse(chunks, content_type="text/csv; charset=utf-8", headers=headers)


def actor_of(request: HttpRequest) -> str:
    return f"staff {request.user.get_username()}"


def record(request: HttpRequest, subject: str, message: str) -> None:
    """One entry in the admin's log for a change to any number of names."""
    LogEntry.objects.create(
        user=cast(User, request.user),
        content_type=ContentType.objects.get_for_model(Domain),
        object_repr=subject[:200],
        action_flag=CHANGE,
        change_message=message,
    )


def digest_of(*columns: str) -> Sum:
    """An aggregate that changes with the rows, and with any of these columns in them."""
    template = "hashtextextended(ROW(%(expressions)s)::text, 0)"
    return Sum(Func("pk", *columns, template=template, output_field=BigIntegerField()))
