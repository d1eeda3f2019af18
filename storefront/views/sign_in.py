"""Buyers sign in with an e-mailed code. That replaces whoever was signed in."""

from contextlib import suppress
from urllib.parse import unquote, urlsplit
from uuid import uuid4

from allauth.account.utils import get_next_redirect_url, passthrough_next_redirect_url, perform_login
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import resolve, reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from catalog.names import parse_name
from core.outbox.errors import Outage
from core.smtp import LoginRefused, MailRefused, RecipientRefused
from orders.errors import Refusal
from orders.models import PrivateLink
from orders.people import AddressField, mailbox_of
from orders.sealing import buy_now_price
from storefront import offer_drafts, sign_in_codes
from storefront.sign_in_codes import Asker
from storefront.views.catalogue import public_domain
from storefront.views.limits import network_behind, spend

ASKED = "asked_for_code"


class AddressForm(forms.Form):
    """New and returning buyers take the very same path, so nothing tells them apart."""

    email = AddressField(label=_("E-mail"))


class CodeForm(forms.Form):
    code = forms.CharField(
        label=_("Code"),
        widget=forms.TextInput(
            {"autocomplete": "one-time-code", "autocapitalize": "characters", "spellcheck": "false"}
        ),
    )


# Not cached, so that Back brings a form with a new key, in which the address can be corrected.
@never_cache
def ask_for_code(request: HttpRequest) -> HttpResponse:
    asked = request.session.get(ASKED, {})
    form = AddressForm(initial={"email": asked.get("address")})
    if (
        request.method == "POST"
        and (form := AddressForm(request.POST)).is_valid()
        and send_code(request, form)
    ):
        return redirect(_keeping_place(request, "account_confirm_login_code"))
    return render(request, "account/request_login_code.html", {"form": form, **_purchase(request)})


def send_code(request: HttpRequest, form: forms.Form) -> bool:
    """To the valid form's `email`. If that fails, the form says why."""
    spend(request, "request_login_code")
    asker = Asker(form.cleaned_data["email"], request.session.get(ASKED, {}).get("browser") or uuid4().hex)
    try:
        ordinary = sign_in_codes.send(asker, network_behind(request))
    except RecipientRefused:
        form.add_error("email", gettext("Our mail server will not send to this address. Is it right?"))
    except (MailRefused, LoginRefused):
        form.add_error(None, gettext("Our mail server refused the code. The seller has been told."))
    except Outage:
        form.add_error(None, gettext("We could not send the code just now. Please try again shortly."))
    else:
        request.session[ASKED] = {"address": asker.address, "browser": asker.browser, "busy": not ordinary}
    return not form.errors


@never_cache
def confirm_code(request: HttpRequest) -> HttpResponse:
    place, start = get_next_redirect_url(request), _keeping_place(request, "account_login")
    if not (asked := request.session.get(ASKED)):
        return redirect((place or settings.LOGIN_REDIRECT_URL) if request.user.is_authenticated else start)
    asker, form = Asker(asked["address"], asked["browser"]), CodeForm()
    if request.method == "POST" and (form := CodeForm(request.POST)).is_valid():
        spend(request, "login")
        if user := sign_in_codes.redeem(asker, form.cleaned_data["code"]):
            draft = offer_drafts.waiting(request, place)
            logout(request)
            signed_in: HttpResponse = perform_login(request, user, redirect_url=place)
            return (draft and offer_drafts.send(request, draft)) or signed_in
        form.add_error("code", gettext("That code is wrong, or no longer works."))
    if not (asked["busy"] or sign_in_codes.has_ordinary_code(asker)):
        messages.error(request, gettext("A code lasts for ten minutes and three tries. Ask for a new one."))
        return redirect(start)
    context = {"form": form, "start": start, "mailbox": mailbox_of(asker.address), **asked}
    return render(request, "account/confirm_login_code.html", context | _purchase(request))


def _keeping_place(request: HttpRequest, page: str) -> str:
    return str(passthrough_next_redirect_url(request, reverse(page), "next"))


def _purchase(request: HttpRequest) -> dict[str, object]:
    """The name and price that the buyer is on the way to, if any."""
    if draft := offer_drafts.waiting(request, get_next_redirect_url(request)):
        return {"draft": draft, "offered_for": parse_name(draft.domain_name, allow_reserved=True).unicode}
    with suppress(Http404, PrivateLink.DoesNotExist, Refusal):
        page = resolve(unquote(urlsplit(get_next_redirect_url(request) or "").path))
        if page.url_name == "buy":
            domain = public_domain(page.kwargs["name"])
            return {"domain": domain, "price": buy_now_price(domain)}
        if page.url_name == "private":
            link = PrivateLink.objects.get(token_digest=PrivateLink.digest(page.kwargs["token"]))
            return {"domain": link.domain, "price": buy_now_price(link.domain, link)}
    return {}
