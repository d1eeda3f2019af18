"""Turning Stripe's payouts and balance transactions into rows. Storing one again changes nothing."""

from collections.abc import Sequence
from datetime import UTC, datetime

from accounting.payouts.models import MAIN_BALANCE, TRANSFER_REVERSAL, BalanceTransaction, Payout
from core.money import Money
from payments.models import Payment
from payments.stripe.cash_balance import CUSTOMER_BALANCE
from payments.stripe.objects import Json, id_of


def store_payouts(listed: Sequence[Json], read_at: datetime) -> None:
    payouts = [payout_from(data, read_at) for data in listed]
    known = Payout.objects.in_bulk([payout.payout_id for payout in payouts], field_name="payout_id")
    Payout.objects.bulk_create(
        (payout for payout in payouts if payout.payout_id not in known), ignore_conflicts=True
    )
    for payout in payouts:
        earlier = Payout.objects.filter(payout_id=payout.payout_id, read_at__lte=read_at)
        # Somebody else may have been first with a new one, and with an older answer.
        if payout.payout_id not in known or _course(known[payout.payout_id]) != _course(payout):
            earlier.update(read_at=read_at, **_course(payout))


def _course(payout: Payout) -> dict[str, object]:
    names = ("status", "failure_code", "reconciliation_status", "arrives_on")
    return {name: getattr(payout, name) for name in names}


def payout_from(data: Json, read_at: datetime) -> Payout:
    amount = Money.from_stripe(data["amount"], data["currency"])
    return Payout(
        payout_id=data["id"],
        amount_minor=amount.minor,
        currency=amount.currency,
        created_at=datetime.fromtimestamp(data["created"], UTC),
        arrives_on=datetime.fromtimestamp(data["arrival_date"], UTC).date(),
        status=data["status"],
        failure_code=data.get("failure_code") or "",
        reconciliation_status=data["reconciliation_status"],
        read_at=read_at,
    )


def store_transactions(listed: Sequence[Json], payout: Payout | None = None) -> None:
    """With `payout`, they are its lines. A payout that takes over a failed one's lines keeps them."""
    # A refund or a dispute may name only its charge.
    charges = {id_of(source.get("charge")) for source in map(_source, listed) if not _payment_of(source)}
    ours = Payment.objects.filter(charge_id__in=charges - {""})
    by_charge = dict(ours.values_list("charge_id", "payment_id"))
    rows = sorted((transaction_from(data, by_charge) for data in listed), key=lambda row: row.id)
    BalanceTransaction.objects.bulk_create(rows, ignore_conflicts=True)
    if payout:
        lines = BalanceTransaction.objects.filter(pk__in=[row.id for row in rows])
        lines.exclude(payout__created_at__gt=payout.created_at).update(payout=payout)


def _source(data: Json) -> Json:
    source = data.get("source") or ""
    return {"id": source} if isinstance(source, str) else source


def _payment_of(source: Json) -> str:
    return id_of(source.get("payment_intent"))


def _overdrawn_payment(source: Json) -> str:
    """If a bank took back a transfer that had paid an order of ours, that order's first such payment."""
    if source.get("type") != "adjusted_for_overdraft":
        return ""
    paid = Payment.objects.filter(order__customer=id_of(source["customer"]), method=CUSTOMER_BALANCE)
    return paid.order_by("pk").values_list("payment_id", flat=True).first() or ""


def transaction_from(data: Json, by_charge: dict[str, str]) -> BalanceTransaction:
    source, amount = _source(data), Money.from_stripe(data["amount"], data["currency"])
    original, overdrawn = None, _overdrawn_payment(source)
    if source.get("amount") is not None and source.get("currency"):
        original = Money.from_stripe(source["amount"], source["currency"])
    return BalanceTransaction(
        id=data["id"],
        created_at=datetime.fromtimestamp(data["created"], UTC),
        category=TRANSFER_REVERSAL if overdrawn else data["reporting_category"],
        balance_type=data.get("balance_type") or MAIN_BALANCE,
        amount_minor=amount.minor,
        fee_minor=Money.from_stripe(data["fee"], data["currency"]).minor,
        currency=amount.currency,
        source_id=source["id"],
        source_minor=original.minor if original else None,
        source_currency=original.currency if original else "",
        payment_id=overdrawn or _payment_of(source) or by_charge.get(id_of(source.get("charge")), ""),
    )
