"""Which buyers came back from Checkout. Stripe's webhook is usually first, so no payment shows it.

A sale does not care, so this watches requests from outside it, and only in test mode.
"""

import re
from collections.abc import Mapping
from contextlib import suppress

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error as DatabaseError
from django.http import parse_cookie

from orders.models import Order
from reconciliation.models import CheckoutReturn

RETURN_PATH = re.compile(r"/orders/([\w-]+)/return/")


def note_return(environ: Mapping[str, str] | None = None, **_signal: object) -> None:
    if settings.LIVE or not environ or not (path := RETURN_PATH.fullmatch(environ.get("PATH_INFO", ""))):
        return
    session_key = parse_cookie(environ.get("HTTP_COOKIE", "")).get(settings.SESSION_COOKIE_NAME)
    with suppress(DatabaseError):  # The view meets the same fault, and answers it.
        visitor = SessionStore(session_key).get(SESSION_KEY)
        if visitor and (order := Order.objects.filter(number=path[1], buyer=visitor).first()):
            CheckoutReturn.objects.get_or_create(order=order)
