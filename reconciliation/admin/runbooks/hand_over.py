"""The runbooks of cases about handing a name over."""

from fulfillment.models import Transfer
from orders.reasons import Reason
from reconciliation.admin.dossier import Dossier
from reconciliation.admin.runbooks.steps import REFUND, If, Runbook


def _goes_by_push(dossier: Dossier) -> bool:
    return dossier.transfer is not None and dossier.transfer.way == Transfer.Way.PUSH


def _is_locked(dossier: Dossier) -> bool:
    return dossier.case is not None and "locked_until" in dossier.case.evidence


def _needs_only_the_code(dossier: Dossier) -> bool:
    return dossier.case is not None and "needs" in dossier.case.evidence


def _is_protected(dossier: Dossier) -> bool:
    return dossier.order is not None and dossier.order.domain.transfer_protected


RUNBOOKS: dict[str, Runbook] = {
    Reason.MANUAL_TRANSFER: (
        "The buyer has paid and said where the name should go. The shop cannot do this hand-over itself.",
        If(
            _is_protected,
            "The name has transfer protection. Lift that first, at the registrar.",
        ),
        If(
            _needs_only_the_code,
            "Get the name's code at your registrar and supply it here. Never send it yourself.",
        ),
        If(
            lambda dossier: not _goes_by_push(dossier) and not _needs_only_the_code(dossier),
            "Unlock the name at your registrar and supply its code here. Never send it yourself.",
        ),
        If(
            _goes_by_push,
            "Get clearance here first, push to the buyer's account within the hour, then confirm it.",
        ),
    ),
    Reason.NAME_UNAVAILABLE: (
        "The buyer has paid, but the name cannot be handed over as things stand.",
        "Mend the cause at the registrar or in the listing, then try again.",
        If(_is_locked, "The hand-over goes on when the lock ends. The buyer can also choose again."),
        If(_goes_by_push, "If the buyer's account was wrong, correct the destination."),
        If("by_hand", "If the registrar's API refuses, do it by hand."),
        If("refund", "If the name is gone for good, refund in full."),
    ),
    Reason.NAME_GONE: (
        "The buyer has paid, but the name is marked as sold elsewhere, or is withheld.",
        "If that is wrong, put it right on the name's page. The case then closes, and the sale goes on.",
        REFUND,
    ),
    Reason.PUSH_UNKNOWN: (
        "The shop sent a push and got no answer. It will not send another by itself.",
        "Look at the name's outgoing pushes at the registrar.",
        "If the push is there, confirm it. If you are sure there is none, say so: it is sent again.",
    ),
    Reason.TRANSFER_PROBLEM: (
        "Something is wrong with the transfer.",
        If(
            "new_code",
            "If the code was rejected or has expired, renew it at the registrar, then issue a new code.",
        ),
        If("correct_destination", "If the buyer named the wrong place, correct the destination."),
        If("no_push", "If a push went to the wrong account, cancel it and say that none is pending."),
        "If an answer by e-mail is enough, send it and dismiss the case.",
    ),
    Reason.WRONG_DESTINATION: (
        "The registry shows the name somewhere that the buyer did not name. It has been taken off sale.",
        "Ask the buyer whether they have it. A reseller shows under another registrar's name.",
        "If they have it, confirm the transfer complete, or correct the destination.",
        "If not, tell your registrar at once, and refund the buyer.",
    ),
    Reason.BUYER_SILENT: (
        "The buyer has paid, but has not taken the next step despite reminders.",
        "Write to the buyer, or send the last e-mail again.",
        "Dismiss the case to wait two more weeks, or refund if the sale is off.",
    ),
    Reason.RECALL: (
        "The sale fell into doubt while the name could be moved. It stays off sale until it is safe.",
        "At the registrar: lock the name, change its code, and cancel any pending transfer or push.",
        "Then confirm that the name is safe. A refund that is waiting goes out after that.",
        "If somebody other than the buyer has taken the name, first mark it as sold elsewhere.",
        If("confirm_complete", "If the buyer already has the name, confirm the transfer complete instead."),
    ),
    Reason.NAME_UNPAID: (
        "The buyer has the name, and you do not have the money: it went back, or never came.",
        "Ask the buyer to pay or to return the name. Your registrar may be able to dispute the transfer.",
        "Then mark it as dealt with.",
    ),
}
