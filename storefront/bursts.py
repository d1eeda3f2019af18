"""When many visitors ask for one public page at once, each process draws it about once a second.

An answer is given again only within that second of the clock, and only if PostgreSQL has committed nothing
at all since before it was made. So no code has to announce a change, and no answer shows an old row.
"""

import threading
from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import TypeVar, cast

from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import get_language

from seller.settings import snapshot_of_request

MOST_KEPT = 64

Answer = TypeVar("Answer")
View = TypeVar("View", bound=Callable[..., HttpResponse])


class _Slot:
    def __init__(self) -> None:
        self.making = threading.Lock()
        self.answer: object = None


_kept: tuple[object, dict[object, _Slot]] = (None, {})


def shared(
    request: HttpRequest, make: Callable[[], Answer], is_for_all: Callable[[Answer], bool] = lambda _: True
) -> Answer:
    """A visitor with any cookie gets an answer of their own."""
    # A transaction's own writes do not change its snapshot.
    if request.method != "GET" or request.COOKIES or connection.in_atomic_block:
        return make()
    answers, key = _still_true(), (request.build_absolute_uri(), get_language())
    if key not in answers and len(answers) >= MOST_KEPT:
        return make()
    slot = answers.setdefault(key, _Slot())
    with slot.making:  # Those who ask meanwhile wait for this answer.
        if slot.answer is not None:
            return cast(Answer, slot.answer)
        answer = make()
        if is_for_all(answer):
            slot.answer = answer
        return answer


def shared_page(view: View) -> View:
    """For a view that reads nothing of a request but its address, its language and its cookies."""

    @wraps(view)
    def page(request: HttpRequest, *arguments: str, **named: str) -> HttpResponse:
        def is_for_all(drawn: HttpResponse) -> bool:
            return (
                drawn.status_code == HTTPStatus.OK and not drawn.cookies and "CSRF_COOKIE" not in request.META
            )

        drawn = shared(request, lambda: view(request, *arguments, **named), is_for_all)
        if not is_for_all(drawn):
            return drawn
        # Middleware changes the response that it is given.
        return HttpResponse(drawn.content, headers=dict(drawn.headers))

    return cast(View, page)


def _still_true() -> dict[object, _Slot]:
    global _kept
    now = snapshot_of_request(), timezone.now().replace(microsecond=0)
    kept = _kept
    if kept[0] != now:
        kept = _kept = now, {}
    return kept[1]
