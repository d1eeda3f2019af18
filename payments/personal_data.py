from collections.abc import Iterator
from datetime import date, timedelta

from django.conf import settings
from django.utils import timezone

from orders.models import Order
from orders.privacy.declaring import Need, PersonalData, Purpose, blank, by_order
from payments.balance import PaymentBalance
from payments.models import Dispute, Mandate, Payment, Refund, RefundIntent

# Card networks usually allow 120 days for a dispute, and some other methods 180.
DISPUTABLE = timedelta(days=180)


def needs_of(order: Order) -> Iterator[Need]:
    balances = [PaymentBalance.of(payment) for payment in order.payments.all()]
    # The money of a closed order may be on its way all the same.
    if not order.holds_name and order.attempts.live().exists():
        yield Need(order, Purpose.UNFINISHED_SALE)
    if not balances:
        return
    if any(balance.is_disputed for balance in balances):
        yield Need(order, Purpose.OPEN_DISPUTE)
    if any(balance.on_its_way_back for balance in balances):
        yield Need(order, Purpose.UNSETTLED_REFUND)
    moments = [order.fulfilled_at, *(balance.payment.recorded_at for balance in balances)]
    last = timezone.localdate(max(filter(None, moments)))
    if not all(balance.is_returned for balance in balances):
        yield Need(order, Purpose.POSSIBLE_DISPUTE, last + DISPUTABLE)
    yield Need(order, Purpose.RECORDS, date(last.year + settings.RECORD_YEARS, 12, 31))


_OF_PAYMENT = by_order("payment__order")
_REVERSAL = ("payment__order__number", "created_at", "amount_minor", "currency", "status")

PERSONAL_DATA = (
    PersonalData(
        "payments",
        Payment,
        by_order(),
        erase=None,
        download=("order__number", "payment_id", "recorded_at", "amount_minor", "currency", "method"),
    ),
    PersonalData(
        "saved cards",
        Mandate,
        by_order(),
        blank("last4"),
        download=("order__number", "given_at", "last4", "text", "status"),
    ),
    PersonalData("refunds", Refund, _OF_PAYMENT, erase=None, download=_REVERSAL),
    PersonalData("disputes", Dispute, _OF_PAYMENT, erase=None, download=_REVERSAL),
    PersonalData("notes on refunds", RefundIntent, _OF_PAYMENT, blank("note", "problem")),
)
