"""Numbers with no gap. The next follows from the rows themselves, so a rollback uses none up."""

import secrets

from django.db.models import Max
from django.utils import timezone

from accounting.invoices.models import Invoice, SeriesMark
from core.locks import lock_subject
from seller.settings import shop_settings

_PREFIXES: dict[str, str] = {Invoice.Kind.INVOICE: "INV", Invoice.Kind.CREDIT_NOTE: "CN"}


def take_turn() -> None:
    """Until the transaction ends. No order is locked with it, so no payment ever waits for a number."""
    lock_subject("invoice numbers")


def give_number(document: Invoice) -> None:
    """Call after `take_turn`, which also keeps the dates in the order of the numbers."""
    document.issued_at = timezone.now()
    document.issued_on = timezone.localdate(document.issued_at, shop_settings().zone)
    mark = SeriesMark.objects.order_by("-id").values_list("mark", flat=True)[:1]
    document.series = "-".join([_PREFIXES[document.kind], str(document.issued_on.year), *mark])
    last = Invoice.objects.filter(series=document.series).aggregate(last=Max("position"))["last"]
    document.position = (last or 0) + 1
    document.number = f"{document.series}-{document.position:05}"


def begin_new_series() -> None:
    """After a restore. The mark is random, since the same backup may be restored twice."""
    SeriesMark.objects.create(mark="".join(secrets.choice("BCDFGHJKMNPQRSTVWXZ") for _ in range(5)))
