"""A form that is sent again gets its first answer, and one whose key was used for other content is refused.

Only a redirect uses a key up: a form that comes back with errors, or asks for confirmation, has done nothing.
This stands outside the session and CSRF middleware, since a first click on Sign in replaces both cookies.
"""

import json
from base64 import urlsafe_b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from http import HTTPStatus
from uuid import UUID

from cryptography.fernet import Fernet
from django.conf import settings
from django.contrib.messages import ERROR
from django.contrib.messages.storage.cookie import CookieStorage
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from psycopg.errors import LockNotAvailable

from core import bulkhead, locks
from core.submissions.models import Submission
from core.submissions.seen import digest

KEY_FIELD = "form_key"

View = Callable[[HttpRequest], HttpResponse]


class StillRunning(Exception):
    pass


def key_of(request: HttpRequest) -> UUID | None:
    is_form = request.content_type == "application/x-www-form-urlencoded" and not request.path.startswith(
        "/api/"
    )
    if request.method == "POST" and is_form:
        with suppress(ValueError):
            return UUID(request.POST.get(KEY_FIELD, ""))
    return None


def answer_once(get_response: View) -> View:
    def answer(request: HttpRequest) -> HttpResponse:
        if (key := key_of(request)) is None:
            return get_response(request)
        sent = Submission(
            key_digest=digest(key),
            content=digest([request.path, sorted(request.POST.lists())]),
            browser=digest(request.COOKIES.get(settings.CSRF_COOKIE_NAME)),
        )
        try:
            with _one_at_a_time(key):
                if first := Submission.objects.filter(pk=sent.pk).first():
                    return _answer_again(request, key, sent, first)
                response = get_response(request)
                _remember(request, key, sent, response)
                return response
        except StillRunning:
            return _refuse(request, _("Your first click is still being worked on. Reload in a moment."))

    return answer


@contextmanager
def _one_at_a_time(key: UUID) -> Iterator[None]:
    """The connection's lock, not a transaction's: views commit as they go, and a crash must let go of it."""
    if not locks.try_to_hold(str(key)):
        _wait_for_first_click(key)
    try:
        yield
    finally:
        locks.release(str(key))


def _wait_for_first_click(key: UUID) -> None:
    try:
        with bulkhead.waiting_behind_a_call():
            locks.hold(str(key))
    except bulkhead.NotCalled:
        raise StillRunning from None
    except OperationalError as error:
        if isinstance(error.__cause__, LockNotAvailable):
            raise StillRunning from None
        raise


def _remember(request: HttpRequest, key: UUID, sent: Submission, response: HttpResponse) -> None:
    # Sending a stranger to the sign-in page is no answer, and must not let strangers fill the table.
    if response.status_code == HTTPStatus.FOUND and (response.cookies or request.user.is_authenticated):
        cookies = {name: [cookie.value, dict(cookie)] for name, cookie in response.cookies.items()}
        sent.answer = _cipher(key).encrypt(json.dumps([response["Location"], cookies]).encode())
        sent.save(force_insert=True)


def _answer_again(request: HttpRequest, key: UUID, sent: Submission, first: Submission) -> HttpResponse:
    if sent.content != first.content:
        text = _("That form had already been sent with other values, so nothing was done this time.")
        return _refuse(request, text)
    location, cookies = json.loads(_cipher(key).decrypt(bytes(first.answer)))
    response = HttpResponseRedirect(location)
    # Or another site could replay its own sign-in through a visitor's browser.
    if sent.browser == first.browser:
        for name, (value, attributes) in cookies.items():
            response.cookies[name] = value
            response.cookies[name].update(attributes)
    return response


def _cipher(key: UUID) -> Fernet:
    return Fernet(urlsafe_b64encode(sha256(key.bytes).digest()))


def _refuse(request: HttpRequest, text: str) -> HttpResponse:
    """Back to the form's page, as it is now."""
    page = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(page, request.get_host())
    response = HttpResponseRedirect(page if is_ours else "/" + request.get_full_path().lstrip("/"))
    messages = CookieStorage(request)
    messages.add(ERROR, text)
    messages.update(response)
    return response
