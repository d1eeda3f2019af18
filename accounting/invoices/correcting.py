"""Mending a wrong name or address, by a credit note and a new invoice. The tax stays as it was sealed."""

from django.db import transaction
from django.utils.translation import gettext as _

from accounting.invoices import numbering
from accounting.invoices.issuing import addressee_of, amend, invoice_of, standing
from accounting.invoices.models import Invoice
from core.submissions.seen import changed_since
from orders.errors import Refusal, Stale
from orders.models import Order

__all__ = ["addressee_of", "correct", "obstacle", "obstacle_for_buyer"]

MOST_BY_BUYER = 3


def obstacle(order: Order) -> str:
    documents = list(order.invoices.all())
    if sum(each.sign * each.total_minor for each in documents) and documents[-1].buyer_name:
        return ""
    return _("This order has no invoice to correct.")


def obstacle_for_buyer(order: Order) -> str:
    """Once there is a dispute, who bought is evidence."""
    mended = order.invoices.filter(occasion=Invoice.Occasion.NEW_ADDRESS, kind=Invoice.Kind.INVOICE)
    is_mended_enough = len(set(mended.values_list("payment", flat=True))) * MOST_BY_BUYER <= len(mended) > 0
    if is_mended_enough or order.payments.filter(disputes__isnull=False).exists():
        return _("These details can no longer be changed here. Write to the seller.")
    return obstacle(order)


@transaction.atomic
def correct(order: Order, addressee: dict[str, str], seen: str, *, by_staff: bool = False) -> None:
    """`seen` is the token of `addressee_of`, as the page showed it."""
    numbering.take_turn()
    if refusal := (obstacle if by_staff else obstacle_for_buyer)(order):
        raise Refusal(refusal)
    before = addressee_of(order)
    if changed_since(seen, before):
        raise Stale(_("Nothing was saved: this was changed after you opened the page."))
    if addressee == before:
        raise Refusal(_("The invoice already has this name and address."))
    for payment in order.payments.order_by("pk"):
        if (left := standing(payment)).total:
            note = amend(invoice_of(payment), Invoice.Occasion.NEW_ADDRESS, left, addressee=before)
            amend(note, Invoice.Occasion.NEW_ADDRESS, left, addressee=addressee)
