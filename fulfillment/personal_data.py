from fulfillment.models import Step, Transfer
from fulfillment.registrars.directory import KNOWN
from orders.privacy.declaring import PersonalData, Rows, blank, by_order


def _blank_transfers(transfers: Rows) -> int:
    """A registrar from the list says nothing about the buyer. One that they typed may."""
    columns, trigger = ("recipient", "proof_detail"), "proof_is_final"
    listed = blank(*columns, despite=trigger)(transfers.filter(destination__in=KNOWN))
    return listed + blank(*columns, "destination", despite=trigger)(transfers.exclude(destination__in=KNOWN))


PERSONAL_DATA = (
    PersonalData(
        "transfers",
        Transfer,
        by_order(),
        _blank_transfers,
        download=("order__number", "created_at", "stage", "way", "destination", "recipient"),
    ),
    PersonalData("answers from registrars", Step, by_order("transfer__order"), blank("detail")),
)
