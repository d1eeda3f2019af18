"""Error pages. Staff who meet one in the admin stay in the admin."""

import sys

from django.contrib import admin
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views import defaults

from core import encryption
from core.outbox.errors import Outage
from seller.settings import without_the_database
from storefront.api import errors as api_errors
from storefront.language import speak_the_readers_language

RETRY_AFTER_SECONDS = 30
# The authenticator's own pages too: they show the recovery codes that would open the rest.
FOR_STAFF = ("/admin/", "/accounts/2fa/", "/metrics")


def _page(request: HttpRequest, template: str, status: int) -> HttpResponse:
    # On the sign-in page, `guard_admin` has not checked how the session was made.
    in_admin = request.path.startswith("/admin/") and request.path != reverse("staff_login")
    context = {}
    if in_admin and hasattr(request, "user") and admin.site.has_permission(request):
        context = admin.site.each_context(request) | {"admin_layout": "admin/error.html"}
    return render(request, template, context, status=status)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _page(request, "403.html", 403)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _page(request, "404.html", 404)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return _page(request, "403_csrf.html", 403)


def bad_request(request: HttpRequest) -> HttpResponse:
    return _page(request, "400.html", 400)


def server_error(request: HttpRequest) -> HttpResponse:
    """What will pass is no crash, to the visitor or to a search engine."""
    error = sys.exception()
    if isinstance(error, encryption.Unreadable) and request.path.startswith(FOR_STAFF):
        return HttpResponse(render_to_string("503.html", {"cause": error}), status=503)
    if isinstance(error, OperationalError | InterfaceError | Outage):
        return _unavailable(request)
    return defaults.server_error(request)


def overloaded(request: HttpRequest) -> HttpResponse:
    """For a request that was given no database connection, and must not open one."""
    with without_the_database():
        return speak_the_readers_language(_unavailable)(request)


def _unavailable(request: HttpRequest) -> HttpResponse:
    is_api = request.path.startswith("/api/")
    response = api_errors.unavailable() if is_api else HttpResponse(render_to_string("503.html"), status=503)
    response["Retry-After"] = RETRY_AFTER_SECONDS
    return response
