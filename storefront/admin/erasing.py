"""The page on which an owner erases a person: an address, a preview, and then the report."""

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.models import DELETION, LogEntry
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from core.users import user_of
from orders.errors import Refusal
from orders.people import AddressField
from orders.privacy import report
from orders.privacy.erasing import erase_person, preview

# The report waits here for the page after the redirect. It has no address in it.
REPORT = "erasure_report"


class AddressForm(forms.Form):
    email = AddressField(label="E-mail")


def erase(request: HttpRequest) -> HttpResponse:
    """The address is always posted, so that it reaches no access log."""
    owner = user_of(request)
    if not owner.is_superuser:
        raise PermissionDenied
    if request.method != "POST":
        return _page(request, AddressForm(), done=True, **request.session.pop(REPORT, {}))
    form = AddressForm(request.POST)
    if "confirm" in request.POST and form.is_valid():
        try:
            outcome = erase_person(form.cleaned_data["email"], request.POST.get("seen", ""))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            LogEntry.objects.create(user=owner, object_repr="A person's data", action_flag=DELETION)
            request.session[REPORT] = {"erased": report.erased_in(outcome), "kept": report.kept_in(outcome)}
            return redirect("admin:erase_person")
    return previewed(request, form)


def previewed(request: HttpRequest, form: AddressForm) -> HttpResponse:
    if form.is_valid():
        try:
            outcome = preview(form.cleaned_data["email"])
        except Refusal as refusal:
            form.add_error("email", str(refusal))
        else:
            lines = {"erased": report.erased_in(outcome), "kept": report.kept_in(outcome)}
            return _page(request, form, facts=outcome.facts, **lines)
    return _page(request, form)


def _page(request: HttpRequest, form: AddressForm, **context: object) -> HttpResponse:
    context |= {"title": "Erase a person", "form": form, "out_of_reach": report.OUT_OF_REACH}
    return TemplateResponse(request, "admin/people/erase.html", admin.site.each_context(request) | context)
