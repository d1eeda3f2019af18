"""The pages beside the list of marketplaces: prices, a file to read, and files to upload."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST

from catalog.admin.pages import download
from catalog.portfolio.tables import FileError
from core.submissions.seen import digest
from fulfillment.marketplaces import accounts, files, sync
from fulfillment.marketplaces.models import Marketplace
from fulfillment.marketplaces.prices import Obstacle, differences

LIST = "admin:marketplaces_marketplace_changelist"
SHOWN = 200
FILES = {"afternic": files.afternic_file, "sedo": files.sedo_file}
may_change = permission_required("marketplaces.change_marketplace", raise_exception=True)


def page(request: HttpRequest, template: str, title: str, **context: Any) -> TemplateResponse:
    context |= {**admin.site.each_context(request), "title": title, "opts": Marketplace._meta}
    return TemplateResponse(request, f"admin/marketplaces/{template}.html", context)


@may_change
@require_POST
def read_now(request: HttpRequest, pk: int) -> HttpResponse:
    marketplace = get_object_or_404(accounts.connected(), pk=pk)
    sync.sync_now(marketplace)
    messages.success(request, f"The list at {marketplace} is being read. Reload this page to see the result.")
    return redirect(LIST)


@may_change
def prices(request: HttpRequest, pk: int) -> HttpResponse:
    marketplace = get_object_or_404(accounts.connected(), pk=pk)
    found = differences(marketplace)
    # Read once: every further query would compare all the prices again.
    rows = list(found.values_list("obstacle", "domain", "price_minor", "domain__price_minor"))
    changes, staying = [row[1:] for row in rows if not row[0]], [row[1:] for row in rows if row[0]]
    to_change, to_stay = (
        found.filter(domain__in=[row[0] for row in some[:SHOWN]]) for some in (changes, staying)
    )
    if request.method == "POST":
        turns_on = request.POST.get("in_step") == "yes"
        if turns_on and not marketplace.listed_at:
            messages.warning(request, "Nothing was changed, because its list has not been read yet.")
        elif turns_on and not marketplace.prices_in_step and request.POST.get("shown") != digest(changes):
            messages.warning(
                request, "Nothing was changed, because the prices have moved. Look at them again."
            )
        else:
            Marketplace.objects.filter(pk=pk).update(prices_in_step=turns_on)
            text = f"Prices at {marketplace} {'now follow' if turns_on else 'no longer follow'} the shop's."
            admin.site.get_model_admin(Marketplace).log_change(request, marketplace, text)
            messages.success(request, text)
        return redirect(request.path)
    return page(
        request,
        "prices",
        f"Prices at {marketplace}",
        marketplace=marketplace,
        shown=digest(changes),
        changing=to_change.filter(obstacle=""),
        changing_count=len(changes),
        staying=[(each, Obstacle(each.obstacle).label) for each in to_stay.exclude(obstacle="")],
        staying_count=len(staying),
    )


class UploadForm(forms.Form):
    file = forms.FileField(label="CSV or XLSX file", max_length=255)


@may_change
def upload(request: HttpRequest, pk: int) -> HttpResponse:
    marketplace = get_object_or_404(Marketplace, pk=pk, adapter_key="")
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        try:
            result = files.import_listings(marketplace, **form.cleaned_data)
        except FileError as error:
            form.add_error("file", str(error))
        else:
            _report(request, marketplace, result)
            lacks_some = files.left_out(marketplace).exists()
            return redirect("admin:marketplace_left_out", pk) if lacks_some else redirect(LIST)
    return page(request, "upload", f"Names listed at {marketplace}", form=form, marketplace=marketplace)


def _report(request: HttpRequest, marketplace: Marketplace, result: files.Imported) -> None:
    text = (
        f"The file was read. Known to be listed at {marketplace}: {result.matched:,}. "
        f"Not in the catalogue: {result.unmatched:,}."
    )
    admin.site.get_model_admin(Marketplace).log_change(request, marketplace, text)
    messages.success(request, text)
    if rows := result.unreadable_rows:
        numbers = ", ".join(map(str, rows[:10])) + (f" and {len(rows) - 10:,} more" if rows[10:] else "")
        messages.warning(request, f"No name could be read in these rows: {numbers}.")


@may_change
def left_out(request: HttpRequest, pk: int) -> HttpResponse:
    marketplace = get_object_or_404(Marketplace, pk=pk, adapter_key="")
    found = files.left_out(marketplace)
    keys = list(found.order_by("pk").values_list("pk", flat=True))
    if request.method == "POST" and keys:
        if request.POST.get("shown") != digest(keys):
            messages.warning(request, "Nothing was forgotten, because these names have changed. Look again.")
            return redirect(request.path)
        text = f"Names no longer known to be listed at {marketplace}: {found.delete()[0]:,}."
        admin.site.get_model_admin(Marketplace).log_change(request, marketplace, text)
        messages.success(request, text)
    if request.method == "POST" or not keys:
        return redirect(LIST)
    names = found.select_related("domain").order_by("domain__name")[:SHOWN]
    context = {"marketplace": marketplace, "listings": names, "count": len(keys), "shown": digest(keys)}
    return page(request, "left_out", "Names that the file lacks", **context)


@permission_required("catalog.change_domain", raise_exception=True)
def downloads(request: HttpRequest) -> HttpResponseBase:
    """Afternic's file holds the floors, which only those who may change names see."""
    if (layout := request.GET.get("layout", "")) in FILES:
        return download(FILES[layout](), f"{layout}-upload.csv")
    return page(request, "files", "Files to upload", counts=files.counts())
