"""One search for cases, orders and payments. An exact match is tried first, on an index."""

import json
import re
from dataclasses import dataclass

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Func, Q, QuerySet
from django.db.models.expressions import RawSQL

from catalog.models import INTERNATIONAL, Domain
from catalog.names import InvalidName, parse_name
from fulfillment.registrars.directory import KNOWN
from orders.models import Order, ReviewCase
from payments.models import Attempt, Dispute, Event, Payment, Refund, WireEntry
from payments.wire.statement_line import plain_reference

_FEW = 3000
_NUMBER = re.compile(r"(?:DS-?)?(\w{4})-?(\w{4})-?(\w{4})", re.ASCII)


@dataclass(frozen=True)
class Matches:
    orders: Q
    payments: Q
    cases: Q


def search(text: str) -> Matches:
    text = text.strip()
    return _exactly(text) or _by_bank_reference(text) or _in_part(text.lower())


def _exactly(text: str) -> Matches | None:
    if "@" in text:
        return _of(_keys(Order.objects.filter(buyer_email__in=[text, text.lower()])), [])
    if "." in text:
        return _by_name(text)
    if "_" not in text and (number := _NUMBER.fullmatch(text.upper())):
        return _of(_keys(Order.objects.filter(number="-".join(["DS", *number.groups()]))), [])
    is_plain_word = text.isalnum() and not ReviewCase.objects.filter(subject=text).exists()
    return None if is_plain_word else _by_stripe_id(text)


def _in_part(text: str) -> Matches:
    if not any(map(str.isalnum, text)):
        return Matches(Q(pk=None), Q(pk=None), Q(pk=None))
    if text.isascii():
        wanted = Q(buyer_email__contains=text) | Q(domain_name__contains=text)
    else:  # Addresses are stored in ASCII.
        names = Domain.objects.filter(INTERNATIONAL, display_name__contains=text).values("pk")
        # Through an array, each name's orders are looked up. A join would read every order.
        wanted = Q(domain__in=Func(ArraySubquery(names), template="SELECT unnest(%(expressions)s)"))
    if registrars := [key for key, registrar in KNOWN.items() if text in registrar.label.lower()]:
        wanted |= Q(transfer__holder__in=registrars) | Q(transfer__destination__in=registrars)
    # For a few matches, PostgreSQL would walk through nearly every payment and look up its order.
    if len(keys := _keys(Order.objects.filter(wanted)[:_FEW])) < _FEW:
        return Matches(Q(pk__in=_each_of(keys)), Q(order__in=_each_of(keys)), Q(order__in=_each_of(keys)))
    related = Q(order__in=Order.objects.filter(wanted))
    return Matches(wanted, related, related)


def _by_bank_reference(text: str) -> Matches | None:
    entries = WireEntry.objects.filter(reference=plain_reference(text))
    return _of([*entries.values_list("order", flat=True)], [])


def _keys(orders: QuerySet[Order]) -> list[int]:
    return [*orders.values_list("pk", flat=True)]


def _each_of(keys: list[int]) -> RawSQL:
    """One parameter, which Django and PostgreSQL both handle far quicker than a thousand."""
    return RawSQL("SELECT unnest(%s::bigint[])", [keys])


def _of(orders: list[int], payments: list[str]) -> Matches | None:
    related = Q(order__in=orders) | Q(payment_id__in=payments)
    return Matches(Q(pk__in=_each_of(orders)), related, related) if orders or payments else None


def _by_name(text: str) -> Matches | None:
    try:
        name = parse_name(text, allow_reserved=True).ascii
    except InvalidName:
        return None
    strays = Payment.objects.filter(order=None, domain_name=name).values_list("payment_id", flat=True)
    return _of(_keys(Order.objects.filter(domain__name=name)), [*strays])


def _by_stripe_id(text: str) -> Matches | None:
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
    if not (orders or found):
        return None
    related = Q(order__in=orders) | Q(payment_id__in=[payment for _, payment in found if payment])
    return Matches(Q(pk__in=orders), related, related | Q(subject=text))


def _named_by_event(event_id: str) -> list[str]:
    event = Event.objects.filter(pk=event_id).first()
    if event is None:
        return []
    if event.payment_id:
        return [event.payment_id]
    # An expired session has no payment, so only the body, while it is kept, says what it was about.
    is_readable = event.body and event.outcome == Event.Outcome.APPLIED
    return [json.loads(event.body)["data"]["object"]["id"]] if is_readable else []
