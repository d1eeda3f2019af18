"""A long past, made in bulk: finished sales on which the shop and Stripe agree."""

from datetime import timedelta

from django.db import connection
from django.utils import timezone

from catalog.models import Domain
from fulfillment.models import Transfer
from orders.models import Instalment, Order, Terms
from orders.people import user_for
from payments.models import Attempt, Payment
from payments.stripe.account import current_shop
from payments.stripe.objects import Metadata

PRICE = 2500


def make_history(shop, count):
    """Gives the payments' ids. The clock then moves on, so that they are old."""
    orders, stamp, stripe, now = _orders(count), current_shop(), shop.stripe, timezone.now()
    attempts, payments = [], []
    stripe.makes_events = False
    for order in orders:
        attempt = Attempt(order=order, params={}, status="paid")
        mark = Metadata(str(stamp.uuid), order.number, attempt.pk, order.domain_name).as_metadata()
        attempt.session_id = stripe.foreign_session(
            PRICE, "eur", metadata=mark, payment_intent_data={"metadata": mark}
        )
        payment_id = stripe.pay(attempt.session_id).payment_intent
        booked = stripe.ledger("balance_transaction")[stripe.charge_of(payment_id)["balance_transaction"]]
        attempts.append(attempt)
        payments.append(
            Payment(
                payment_id=payment_id,
                account=stamp.stripe_account,
                order=order,
                attempt=attempt,
                session_id=attempt.session_id,
                domain_name=order.domain_name,
                amount_minor=PRICE,
                currency="EUR",
                source="webhook",
                accepted=True,
                read_at=now,
                stripe_status="succeeded",
                received_minor=PRICE,
                metadata_order=order.number,
                fee_minor=booked["fee"],
            )
        )
    stripe.makes_events = True
    Instalment.objects.bulk_create(
        Instalment(order=order, number=1, due_at=now, amount_minor=PRICE) for order in orders
    )
    Attempt.objects.bulk_create(attempts)
    Payment.objects.bulk_create(payments)
    done = {"automatic": True, "stage": "complete", "proof": "rdap"}
    Transfer.objects.bulk_create(Transfer(order=order, **done) for order in orders)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE orders_order, payments_payment, payments_attempt, fulfillment_transfer")
    shop.clock.shift(timedelta(days=10))
    return [payment.payment_id for payment in payments]


def _orders(count):
    now, buyer, first = timezone.now(), user_for("buyer@example.com"), Domain.objects.count()
    terms, _ = Terms.objects.get_or_create(digest="old", text="Old terms.")
    names = [f"old{number}.example" for number in range(first, first + count)]
    domains = Domain.objects.bulk_create(
        Domain(name=name, display_name=name, ending="example", length=9, status="sold") for name in names
    )
    return Order.objects.bulk_create(
        Order(
            buyer=buyer,
            domain=domain,
            domain_name=domain.name,
            idempotency_key=domain.name,
            list_price_minor=PRICE,
            amount_minor=PRICE,
            currency="EUR",
            livemode=False,
            terms=terms,
            state="fulfilled",
            payment_status="confirmed",
            transfer_status="complete",
            **dict.fromkeys(
                ["reserved_until", "first_paid_at", "paid_at", "cleared_at", "fulfilled_at"], now
            ),
        )
        for domain in domains
    )
