"""An order's Customer at Stripe, which holds its transferred money or its saved card."""

from dataclasses import replace

from orders.models import PaymentMethod
from payments.models import Attempt, Customer
from payments.providers.reports import Metadata
from payments.stripe import gateway


def customer_for(attempt: Attempt) -> str:
    """Made at first use, so never call it under a lock. One whose reply was lost stays empty at Stripe."""
    order = attempt.order
    if known := Customer.objects.filter(order=order).first():
        return known.id
    params: gateway.CustomerParams = {
        "email": order.buyer_email,
        "description": f"{order.number} {order.domain_name}",
        "metadata": replace(Metadata.on(attempt.params), attempt="").as_metadata(),
    }
    if order.payment_method == PaymentMethod.BANK_TRANSFER:
        # The account's default may be to leave arriving money unapplied.
        params["cash_balance"] = {"settings": {"reconciliation_mode": "automatic"}}
    made = Customer(id=gateway.create_customer(params, f"{attempt.pk}:customer"), order=order)
    Customer.objects.bulk_create([made], ignore_conflicts=True)
    return Customer.objects.get(order=order).id
