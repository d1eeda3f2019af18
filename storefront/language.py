"""The language and the time zone of a request."""

from collections.abc import Callable, Collection
from datetime import timedelta
from urllib.parse import parse_qsl

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone, translation
from django.utils.cache import patch_vary_headers
from django.utils.translation.trans_real import parse_accept_lang_header

from core.languages.tags import PARAMETER
from seller.settings import settings_for_display

ALWAYS_ENGLISH = (
    "/admin/",
    "/accounts/2fa/",
    "/accounts/invitation/",
    "/accounts/reauthenticate/",
    "/api/v1/docs/",
    "/api/v1/schema/",
)
# These have no words for people, and some must not wait for the database.
WORDLESS = ("/healthz", "/logo/", "/metrics", "/readyz", "/webhooks/")
REMEMBERED_FOR = timedelta(days=365)

View = Callable[[HttpRequest], HttpResponse]


def language_for(request: HttpRequest, offered: Collection[str]) -> str:
    """The address goes before the switcher's cookie, and that before the browser's languages."""
    accepted = parse_accept_lang_header(request.headers.get("Accept-Language", ""))
    wishes = [
        _in_address(request),
        None if _is_api(request) else request.COOKIES.get(settings.LANGUAGE_COOKIE_NAME),
        *(tag.partition("-")[0] for tag, weight in accepted if weight),
        settings.LANGUAGE_CODE,
        *offered,
    ]
    return next((wish for wish in wishes if wish and wish in offered), settings.LANGUAGE_CODE)


def speak_the_readers_language(get_response: View) -> View:
    def speak(request: HttpRequest) -> HttpResponse:
        if request.path.startswith(WORDLESS):
            return get_response(request)
        shop, is_english = settings_for_display(), request.path.startswith(ALWAYS_ENGLISH)
        offered = {code: name for code, name in settings.LANGUAGES if code in shop.languages}
        language = settings.LANGUAGE_CODE if is_english else language_for(request, offered)
        is_asked = not is_english and _in_address(request) == language
        vars(request).update(
            LANGUAGE_CODE=language,
            languages={} if is_english else offered,
            language_in_address=language if is_asked else None,
        )
        # The API's timestamps are in UTC, whatever the shop's zone.
        with translation.override(language), timezone.override(None if _is_api(request) else shop.zone):
            response = get_response(request)
        if response.get("Content-Type", "").startswith(("text/html", "application/json")):
            response.setdefault("Content-Language", language)
            if not is_english:
                patch_vary_headers(response, ["Accept-Language", *([] if _is_api(request) else ["Cookie"])])
            if is_asked and not _is_api(request):
                _remember(language, response)
        return response

    return speak


def _in_address(request: HttpRequest) -> str | None:
    """Not from `request.GET`, whose refusal of an oversized query is for the view to put into words."""
    return dict(parse_qsl(request.META.get("QUERY_STRING", ""))).get(PARAMETER)


def _is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def _remember(language: str, response: HttpResponse) -> None:
    response.set_cookie(
        settings.LANGUAGE_COOKIE_NAME,
        language,
        max_age=REMEMBERED_FOR,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
