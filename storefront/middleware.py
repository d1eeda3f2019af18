import re
from collections.abc import Callable
from typing import Any

from allauth.mfa.models import Authenticator
from allauth.mfa.utils import is_mfa_enabled
from csp.middleware import CSPMiddleware
from django.conf import settings
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin
from django.utils.text import normalize_newlines

from storefront.adapter import ENROLLED_HERE, WITHOUT_PASSWORD, proved_by
from storefront.views.errors import FOR_STAFF, bad_request

View = Callable[[HttpRequest], HttpResponse]


def guard_admin(get_response: View) -> View:
    """The admin takes a password and, in live mode, an authenticator. An e-mail code is not enough."""

    def guard(request: HttpRequest) -> HttpResponse:
        user = request.user
        if request.path.startswith(FOR_STAFF) and isinstance(user, User) and user.is_staff:
            step = _missing_step(request, user)
            if step and request.path not in map(reverse, (step, "staff_login", "mfa_authenticate")):
                return redirect_to_login(request.get_full_path(), reverse(step))
        return get_response(request)

    return guard


def _missing_step(request: HttpRequest, user: User) -> str | None:
    if request.session.get(WITHOUT_PASSWORD):
        return "staff_login"
    if not settings.STAFF_NEED_TOTP:
        return None
    if not is_mfa_enabled(user, [Authenticator.Type.TOTP]):
        return "mfa_activate_totp"
    gave_a_code = proved_by(request, user, "mfa") or request.session.get(ENROLLED_HERE)
    return None if gave_a_code else "mfa_reauthenticate"


def refuse_nul(get_response: View) -> View:
    """PostgreSQL's text cannot hold NUL, so no address has one. The API refuses it in its own format."""

    def refuse(request: HttpRequest) -> HttpResponse:
        if "%00" in request.get_full_path() and not request.path.startswith("/api/"):
            return render(request, "400.html", status=400)
        return get_response(request)

    return refuse


class FormsAsTyped(MiddlewareMixin):
    """What holds for every form of the shop and the admin."""

    def process_view(self, request: HttpRequest, view: View, *arguments: object) -> HttpResponse | None:
        if request.method != "POST" or getattr(view, "csrf_exempt", False):  # The API reads its own bodies.
            return None
        # A browser counts a line break as one character, and then sends two.
        typed = request.POST.copy()
        for name, values in request.POST.lists():
            typed.setlist(name, [normalize_newlines(value) for value in values])
        request.POST = typed  # type: ignore[assignment]
        # The admin hands a list's ticked rows to the database unread.
        if not all(re.fullmatch(r"[0-9]{1,18}", key) for key in typed.getlist(ACTION_CHECKBOX_NAME)):
            return bad_request(request)
        return None


class ContentSecurityPolicy(CSPMiddleware):
    def get_policy_parts(
        self, request: HttpRequest, response: HttpResponseBase, report_only: bool = False
    ) -> Any:
        """Browsers apply form-action to the redirect after a form too, so it must allow Checkout."""
        parts = super().get_policy_parts(request, response, report_only)
        if not report_only:
            hosts = [settings.CHECKOUT_URL, settings.STRIPE_API_BASE]
            parts.update = {**(parts.update or {}), "form-action": [host for host in hosts if host]}
        return parts
