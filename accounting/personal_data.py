from accounting.invoices.models import Invoice, InvoicePdf
from orders.privacy.declaring import PersonalData, blank, by_order

PERSONAL_DATA = (
    PersonalData("PDFs of invoices", InvoicePdf, by_order("invoice__order"), is_record=True),
    PersonalData(
        "names and addresses on invoices",
        Invoice,
        by_order(),
        blank(*Invoice.PERSONAL),
        download=(
            "number",
            "kind",
            "order__number",
            "issued_on",
            "total_minor",
            "currency",
            *Invoice.PERSONAL,
        ),
        is_record=True,
    ),
)
