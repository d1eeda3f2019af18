"""The runbooks of cases about an order's money."""

from orders.reasons import Reason
from reconciliation.admin.dossier import Dossier
from reconciliation.admin.runbooks.steps import REFUND, If, Runbook


def _bank_is_deciding(dossier: Dossier) -> bool:
    return dossier.balance is not None and dossier.balance.is_disputed


def _review_is_open(dossier: Dossier) -> bool:
    return dossier.balance is not None and dossier.balance.payment.review_status == "open"


def _is_overpaid(dossier: Dossier) -> bool:
    return dossier.balance is not None and dossier.balance.excess.minor > 0


_ACCEPT = If("accept", "If it is the buyer's honest payment and you are content with it, accept it.")
_ASK_AGAIN = If("ask_again", "A whole instalment has gone back. If it is still owed, ask for it again.")
_KEEP = If("keep", "Keep it only if you have settled with the buyer in another way.")
_NO_NAME_WAITS = If(
    "settled", "No name waits on this money. Once you have done what is needed, mark it as dealt with."
)

RUNBOOKS: dict[str, Runbook] = {
    Reason.AMOUNT_MISMATCH: (
        "Stripe took another amount than the order's price, so the order is not confirmed.",
        "Compare the two amounts. Part payments are never added up.",
        If("accept", "To sell at the amount paid, accept it."),
        If(_is_overpaid, "What is above the price then gets a case of its own, to refund or keep."),
        REFUND,
    ),
    Reason.CURRENCY_MISMATCH: (
        "Stripe took the payment in another currency than the order's.",
        "See in Stripe's dashboard what the payment is worth to you.",
        _ACCEPT,
        REFUND,
    ),
    Reason.SESSION_MISMATCH: (
        "The payment names this order, but came through a session that the shop did not make for it.",
        "See in Stripe's dashboard who paid, and who made the session.",
        _ACCEPT,
        REFUND,
    ),
    Reason.METADATA_MISMATCH: (
        "The payment came through this order's session, but its metadata says something else.",
        "Search for the order that Stripe names, and find out which name the payer meant to buy.",
        If(
            "accept",
            "Accept the payment only if it was meant for this order. It cannot be moved to another.",
        ),
        REFUND,
    ),
    Reason.LATE_PAYMENT: (
        "You hold money for an order that has closed. The name may have been sold again since.",
        If("reinstate", "If the buyer still wants the name, reinstate the order."),
        REFUND,
        _KEEP,
    ),
    Reason.SECOND_PAYMENT: (
        "The order was already paid when this payment came.",
        If("refund", "Refund this payment in full."),
        If("accept", "The purchase has gone back, so you can accept this one in its place."),
        _KEEP,
    ),
    Reason.REFUND_RETURNED: (
        "The buyer gave Stripe no bank details for a refund, so its money has come back as this payment.",
        If("refund", "Ask the buyer to look out for Stripe's e-mail, and refund this payment in full."),
        If("accept", "If the buyer wants the name after all, accept it."),
        _KEEP,
    ),
    Reason.NAME_OFF_SALE: (
        "The buyer paid just as the name went off sale, so the order is not confirmed.",
        "If the name is yours to sell after all, list it again under Domains, then accept the payment.",
        REFUND,
        _KEEP,
    ),
    Reason.EXCESS_PAYMENT: (
        "The accepted payment is above the price, so you owe the buyer the difference.",
        If("refund", "Refund the difference. That does not hold up the transfer."),
        If("keep_excess", "Keep it only if you have settled with the buyer in another way."),
    ),
    Reason.UNKNOWN_ORDER: (
        "Stripe's metadata names this shop, but the order is not here. A restored backup can cause this.",
        "Find the payer in Stripe's dashboard. See at the registrar whether they have the name.",
        "If they have it, or you hand it over yourself, keep the payment and mark the name as sold.",
        "Otherwise refund it. Once this case has closed, you can list the name again under Domains.",
    ),
    Reason.UNEXPECTED_STATUS: (
        "Stripe reports a checkout in a state that the shop does not take as paid or as failed.",
        "Check with Stripe, and look the session up in its dashboard.",
        "If no money has come, dismiss the case. Money that comes later is still recorded.",
    ),
    Reason.STRIPE_DISAGREES: (
        "The shop was told of this payment, but Stripe's own record does not show it received in full.",
        "Check with Stripe. If the two sides now agree, approve the release.",
        If(
            "call_off",
            "If the money never came, call the sale off. If the name has already gone, contact Stripe.",
        ),
        "A false event means that the webhook secret may be known to others. Roll it.",
    ),
    Reason.PARTIAL_REFUND: (
        "Part of the payment was refunded before the name was handed over.",
        If("approve", "If that was an agreed reduction, approve the release."),
        If("refund", "Otherwise refund the rest."),
        _ASK_AGAIN,
        If("call_off", "To end the sale, refund the other instalments, or call it off and keep them."),
    ),
    Reason.REFUND_FAILED: (
        "A refund was not made, or came back, so the buyer has not had this money.",
        "Stripe cannot refund a transfer that came by SWIFT, or more than 180 days ago.",
        "Ask the buyer whether their card or account is still open.",
        "Refund again, or pay them back in another way and say so in your note.",
        If("record_refund", "If you pay them back from your own bank, record the refund that you sent."),
        If("call_off", "If the sale is off and you have paid them back yourself, call the sale off."),
        If("approve", "If the sale should go on without this refund, approve the release."),
        _NO_NAME_WAITS,
    ),
    Reason.REFUND_OVERTAKEN: (
        "The name reached the buyer before the hand-over could be taken back, so the refund was not sent.",
        "The buyer has the name, and you have the money. Refund only if you mean to give them both.",
        _NO_NAME_WAITS,
    ),
    Reason.BANK_TRANSFER: (
        "If the buyer got no account, switch on bank transfers at Stripe and tell them to try again.",
        "If Stripe offers you none in this currency, take it out of the settings and end the order.",
        "Money left in a cash balance is the buyer's. Return it in Stripe's dashboard.",
        "Then dismiss the case.",
    ),
    Reason.REFUND_TO_SEND: (
        "The shop cannot send this refund. Any hand-over that it ends has been taken back.",
        "Send it from your bank, and only to the account that the money came from.",
        "Once your statement shows it, record it here. The buyer is then told.",
    ),
    Reason.REFUND_UNKNOWN: (
        "Stripe failed while making a refund, and lists none. No other is sent until this is settled.",
        "Check with Stripe. If the refund has appeared, the case closes by itself.",
        "If Stripe's dashboard shows none either, record that it was not made. You can then refund again.",
    ),
    Reason.DISPUTE: (
        "The buyer's bank has disputed the payment.",
        If(
            _bank_is_deciding,
            "Answer in Stripe's dashboard before the deadline. Print the evidence page and attach it.",
        ),
        If(
            _bank_is_deciding,
            "The case follows the bank's news. If you lose it all, an open order closes.",
        ),
        If("approve", "The bank has decided. If you are content with what is left, approve the release."),
        _ASK_AGAIN,
        If("call_off", "A part was charged back. To end the sale, refund the rest or call it off."),
        _NO_NAME_WAITS,
    ),
    Reason.FRAUD_WARNING: (
        "The card's issuer suspects that the cardholder did not pay this. A dispute often follows.",
        If("approve", "A name cannot be taken back, so the safe course is a full refund."),
        If("approve", "Approve the release only if you have made sure of the buyer in another way."),
        _NO_NAME_WAITS,
    ),
    Reason.RADAR_REVIEW: (
        "Stripe Radar has put this payment up for review.",
        If(_review_is_open, "Close the review in Stripe's dashboard, then check with Stripe here."),
        If("approve", "If you approved it there, approve it here too."),
        REFUND,
        _NO_NAME_WAITS,
    ),
    Reason.RELEASE_APPROVAL: (
        "The payment is outside the limits within which a name is released by itself.",
        "Look at the buyer and the payment in Stripe's dashboard. A transfer cannot be undone.",
        If("approve", "If you trust the payment, approve the release."),
        REFUND,
    ),
}
