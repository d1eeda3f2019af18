"""One search for cases, orders and payments. Every look-up is an exact match on an index."""

import json
import re
from dataclasses import dataclass

from django.db.models import Q

from catalog.names import InvalidName, parse_name
from orders.models import Order, ReviewCase
from payments.models import Attempt, Dispute, Event, Payment, Refund

_NUMBER = re.compile(r"(?:DS-?)?(\w{4})-?(\w{4})-?(\w{4})", re.ASCII)


@dataclass(frozen=True)
class Matches:
    orders: Q
    payments: Q
    cases: Q


def search(text: str) -> Matches:
    text = text.strip()
    if "@" in text:
        spellings = [text, text.lower()]
        of_buyer = Q(order__buyer_email__in=spellings)
        return Matches(Q(buyer_email__in=spellings), of_buyer, of_buyer)
    if "." in text:
        return _by_name(text)
    if "_" not in text and (number := _NUMBER.fullmatch(text.upper())):
        orders = Order.objects.filter(number="-".join(["DS", *number.groups()]))
        return _of([*orders.values_list("pk", flat=True)], [])
    return _by_stripe_id(text)


def _of(orders: list[int], payments: list[str], subject: str = "") -> Matches:
    related = Q(order__in=orders) | Q(payment_id__in=payments)
    return Matches(Q(pk__in=orders), related, related | Q(subject=subject))


def _by_name(text: str) -> Matches:
    try:
        name = parse_name(text, allow_reserved=True).ascii
    except InvalidName:
        return _of([], [])
    orders = Order.objects.filter(domain__name=name).values_list("pk", flat=True)
    strays = Payment.objects.filter(order=None, domain_name=name).values_list("payment_id", flat=True)
    return _of([*orders], [*strays])


def _by_stripe_id(text: str) -> Matches:
    ids = [text, *_named_by_event(text)]
    payments = Payment.objects.filter(Q(payment_id__in=ids) | Q(session_id__in=ids) | Q(charge_id=text))
    through_payment = ("payment__order", "payment__payment_id")
    found = [
        *payments.values_list("order", "payment_id"),
        *Refund.objects.filter(pk=text).values_list(*through_payment),
        *Dispute.objects.filter(pk=text).values_list(*through_payment),
        *Payment.objects.filter(review_id=text).values_list("order", "payment_id"),
        # A fraud warning has no row of its own, but it is the subject of its case.
        *ReviewCase.objects.filter(subject=text).values_list("order", "payment_id"),
    ]
    unpaid = Attempt.objects.filter(session_id__in=ids).values_list("order", flat=True)
    orders = [*unpaid, *(order for order, _ in found if order)]
    return _of(orders, [payment for _, payment in found if payment], text)


def _named_by_event(event_id: str) -> list[str]:
    event = Event.objects.filter(pk=event_id).first()
    if event is None:
        return []
    if event.payment_id:
        return [event.payment_id]
    # An expired session has no payment, so only the body, while it is kept, says what it was about.
    is_readable = event.body and event.outcome == Event.Outcome.APPLIED
    return [json.loads(event.body)["data"]["object"]["id"]] if is_readable else []
