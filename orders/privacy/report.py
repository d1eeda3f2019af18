"""An erasure's outcome in words, for the command and the admin alike."""

from django.utils.text import capfirst

from orders.privacy.declaring import Need, Purpose
from orders.privacy.erasing import Outcome

OUT_OF_REACH = (
    "Stripe keeps its own copy of each Checkout and payment. Ask for its deletion there.",
    "Backups keep the data until they expire. After a restore, erase the person again.",
    "Mail that was sent stays in your mailbox and at your mail provider.",
    "The logs of the shop and its proxy stay until they are rotated.",
)
_WHAT_STAYS = {
    Purpose.RECORDS: "the e-mail address and the billing details",
    Purpose.POSSIBLE_DISPUTE: "the evidence of the sale, such as the IP address and the registrar account",
}


def erased_in(outcome: Outcome) -> list[str]:
    return sorted(f"{capfirst(name)}: {count}" for name, count in outcome.erased.items())


def kept_in(outcome: Outcome) -> list[str]:
    lines = [_why_kept(need) for need in outcome.kept]
    if outcome.keeps_account:
        lines.append("The account, until nothing of its orders is open, so that the buyer can follow them.")
    if outcome.was_staff:
        lines.append("The address beside the decisions that they made as staff, for good.")
    return lines


def _why_kept(need: Need) -> str:
    what = _WHAT_STAYS.get(need.purpose, "all its details")
    until = f"until {need.until.isoformat()}" if need.until else "until that ends"
    return f"Order {need.order} ({need.order.domain_name}): {what}, because {need.purpose.value}, {until}."
