"""A document's PDF is made when it is first needed, and then kept."""

from collections.abc import Iterator
from itertools import islice

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.http import content_disposition_header

from accounting.invoices.models import Invoice, InvoicePdf
from accounting.invoices.wording import text_of
from core.locks import lock_subject
from orders.mail import writing_in

BATCH = 50


@transaction.atomic
def pdf_of(invoice: Invoice) -> bytes:
    # The buyer's mail and the seller's ask at the same moment, and one making is enough.
    lock_subject(f"pdf:{invoice.pk}")
    if kept := InvoicePdf.objects.filter(invoice=invoice).first():
        return bytes(kept.content)
    # Only a process that makes a PDF pays for the library's memory.
    from accounting.invoices.layout import render  # noqa: PLC0415

    with writing_in(invoice.order.language):
        content = render(text_of(invoice))
    InvoicePdf.objects.create(invoice=invoice, content=content)
    return content


def with_pdfs(invoices: QuerySet[Invoice]) -> Iterator[tuple[Invoice, bytes]]:
    remaining = invoices.iterator(BATCH)
    while batch := list(islice(remaining, BATCH)):
        kept = dict(InvoicePdf.objects.filter(invoice__in=batch).values_list("invoice", "content"))
        yield from ((each, bytes(kept.get(each.pk) or pdf_of(each))) for each in batch)


def download(invoice: Invoice) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, invoice.file_name)}
    return HttpResponse(pdf_of(invoice), "application/pdf", headers=headers)
