"""A visitor's offer waits in their session, unseen by the seller, until a code has proved their address."""

from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from core.money import Money
from orders.errors import Refusal
from orders.offers.negotiating import OfferRequest, make_offer

DRAFT = "offer_draft"


def keep(request: HttpRequest, wanted: OfferRequest) -> None:
    request.session[DRAFT] = vars(wanted) | {"amount": [wanted.amount.minor, wanted.amount.currency]}


def waiting(request: HttpRequest, place: str | None) -> OfferRequest | None:
    """The draft, if `place` is the address of its form."""
    kept = request.session.get(DRAFT)
    if kept and urlsplit(place or "").path == reverse("offer", args=[kept["domain_name"]]):
        return OfferRequest(**kept | {"amount": Money(*kept["amount"])})
    return None


def as_typed(draft: OfferRequest) -> dict[str, Any]:
    return vars(draft) | {
        "amount": str(draft.amount.decimal).removesuffix(".00"),
        "currency": draft.amount.currency,
    }


def send(request: HttpRequest, draft: OfferRequest) -> HttpResponse | None:
    """Just after signing in, which began a new session. If it cannot be sent, it stays for the form."""
    if request.user.is_authenticated:  # Staff may still owe a second factor.
        try:
            return redirect("negotiation", make_offer(request.user, draft).pk)
        except ValidationError as error:
            messages.error(request, " ".join(error.messages))
        except Refusal as refusal:
            messages.error(request, str(refusal))
    keep(request, draft)
    return None
