"""The WSGI application. Webhooks and health checks skip the URL resolver and all middleware."""

import os
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from django.core.handlers.exception import convert_exception_to_response
from django.core.handlers.wsgi import WSGIRequest
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse
from django.urls import resolve
from django.utils.module_loading import import_string

from core.connections import drop_broken_connection

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

_site = get_wsgi_application()
_overloaded = import_string("storefront.views.errors.overloaded")  # only once Django is set up
BARE_VIEWS: dict[str, Callable[[WSGIRequest], Any]] = {
    path: convert_exception_to_response(resolve(path).func)
    for path in ("/webhooks/stripe/", "/healthz", "/readyz")
}
# All text is UTF-8. Django would decode the request with any codec that it names, and crash on most.
_UNWANTED_PARAMETER = re.compile(r";(?! *boundary=)[^;]*", re.IGNORECASE)


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    if "CONTENT_TYPE" in environ:
        environ["CONTENT_TYPE"] = _UNWANTED_PARAMETER.sub("", environ["CONTENT_TYPE"])
    view = BARE_VIEWS.get(environ["PATH_INFO"])
    if view is None:
        return _site(environ, start_response)
    if environ.get("HTTP_TRANSFER_ENCODING") == "chunked":
        # Some proxies send a body so, and Django would read none of it. The view has its own limit.
        environ["CONTENT_LENGTH"] = str(sys.maxsize)
    drop_broken_connection()
    return _send(view(WSGIRequest(environ)), start_response)


def turn_away(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    return _send(_overloaded(WSGIRequest(environ)), start_response)


def _send(response: HttpResponse, start_response: StartResponse) -> Iterable[bytes]:
    start_response(f"{response.status_code} {response.reason_phrase}", list(response.items()))
    return [response.getvalue()]
