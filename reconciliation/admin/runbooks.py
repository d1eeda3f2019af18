"""For each reason: what it means, and those steps that apply to the case at hand."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from fulfillment.custody.accounts import ADDRESS_NOT_ALLOWED, NOT_ELIGIBLE
from fulfillment.models import Transfer
from orders.models import ReviewCase
from orders.reasons import Reason
from payments.wire.provider import WIRE
from reconciliation.admin.dossier import Dossier
from reconciliation.admin.lease_runbooks import LEASE_RUNBOOKS
from reconciliation.admin.marketplace_runbooks import MARKETPLACE_RUNBOOKS
from reconciliation.admin.wire_runbooks import WIRE_RUNBOOKS


class If(NamedTuple):
    """A step that is shown only while the action with this key is possible, or this holds."""

    condition: str | Callable[[Dossier], object]
    text: StrOrPromise


def _bank_is_deciding(dossier: Dossier) -> bool:
    return dossier.balance is not None and dossier.balance.is_disputed


def _goes_by_push(dossier: Dossier) -> bool:
    return dossier.transfer is not None and dossier.transfer.way == Transfer.Way.PUSH


def _review_is_open(dossier: Dossier) -> bool:
    return dossier.balance is not None and dossier.balance.payment.review_status == "open"


def _is_locked(dossier: Dossier) -> bool:
    return dossier.case is not None and "locked_until" in dossier.case.evidence


def _api_is_closed(dossier: Dossier) -> bool:
    return dossier.case is not None and dossier.case.evidence.get("status") == NOT_ELIGIBLE


def _address_is_refused(dossier: Dossier) -> bool:
    return dossier.case is not None and dossier.case.evidence.get("status") == ADDRESS_NOT_ALLOWED


def _needs_only_the_code(dossier: Dossier) -> bool:
    return dossier.case is not None and "needs" in dossier.case.evidence


def _is_protected(dossier: Dossier) -> bool:
    return dossier.order is not None and dossier.order.domain.transfer_protected


def _is_overpaid(dossier: Dossier) -> bool:
    return dossier.balance is not None and dossier.balance.excess.minor > 0


_ACCEPT = If("accept", _("If it is the buyer's honest payment and you are content with it, accept it."))
_REFUND = If(
    "refund", _("To give the money back, refund it in full. The case closes once Stripe has done so.")
)
_ASK_AGAIN = If("ask_again", _("A whole instalment has gone back. If it is still owed, ask for it again."))
_KEEP = If("keep", _("Keep it only if you have settled with the buyer in another way."))
_NO_NAME_WAITS = If(
    "settled", _("No name waits on this money. Once you have done what is needed, mark it as dealt with.")
)

AT_THE_REGISTRAR = frozenset(
    {
        Reason.MANUAL_TRANSFER,
        Reason.NAME_UNAVAILABLE,
        Reason.PUSH_UNKNOWN,
        Reason.TRANSFER_PROBLEM,
        Reason.WRONG_DESTINATION,
        Reason.RECALL,
        Reason.RESTORED,
    }
)
"""These send staff to a registrar, where in test mode no real name may be touched."""

# The first line says what happened. The others are the steps.
RUNBOOKS: dict[str, tuple[StrOrPromise | If, ...]] = {
    Reason.AMOUNT_MISMATCH: (
        _("Stripe took another amount than the order's price, so the order is not confirmed."),
        _("Compare the two amounts. Part payments are never added up."),
        If("accept", _("To sell at the amount paid, accept it.")),
        If(_is_overpaid, _("What is above the price then gets a case of its own, to refund or keep.")),
        _REFUND,
    ),
    Reason.CURRENCY_MISMATCH: (
        _("Stripe took the payment in another currency than the order's."),
        _("See in Stripe's dashboard what the payment is worth to you."),
        _ACCEPT,
        _REFUND,
    ),
    Reason.SESSION_MISMATCH: (
        _("The payment names this order, but came through a session that the shop did not make for it."),
        _("See in Stripe's dashboard who paid, and who made the session."),
        _ACCEPT,
        _REFUND,
    ),
    Reason.METADATA_MISMATCH: (
        _("The payment came through this order's session, but its metadata says something else."),
        _("Search for the order that Stripe names, and find out which name the payer meant to buy."),
        If(
            "accept",
            _("Accept the payment only if it was meant for this order. It cannot be moved to another."),
        ),
        _REFUND,
    ),
    Reason.LATE_PAYMENT: (
        _("You hold money for an order that has closed. The name may have been sold again since."),
        If("reinstate", _("If the buyer still wants the name, reinstate the order.")),
        _REFUND,
        _KEEP,
    ),
    Reason.SECOND_PAYMENT: (
        _("The order was already paid when this payment came."),
        If("refund", _("Refund this payment in full.")),
        If("accept", _("The purchase has gone back, so you can accept this one in its place.")),
        _KEEP,
    ),
    Reason.NAME_OFF_SALE: (
        _("The buyer paid just as the name went off sale, so the order is not confirmed."),
        _("If the name is yours to sell after all, list it again under Domains, then accept the payment."),
        _REFUND,
        _KEEP,
    ),
    Reason.EXCESS_PAYMENT: (
        _("The accepted payment is above the price, so you owe the buyer the difference."),
        If("refund", _("Refund the difference. That does not hold up the transfer.")),
        If("keep_excess", _("Keep it only if you have settled with the buyer in another way.")),
    ),
    Reason.UNKNOWN_ORDER: (
        _("Stripe's metadata names this shop, but the order is not here. A restored backup can cause this."),
        _("Find the payer in Stripe's dashboard. See at the registrar whether they have the name."),
        _("If they have it, or you hand it over yourself, keep the payment and mark the name as sold."),
        _("Otherwise refund it, and list the name again under Domains. The shop has taken it off sale."),
    ),
    Reason.UNEXPECTED_STATUS: (
        _("Stripe reports a checkout in a state that the shop does not take as paid or as failed."),
        _("Check with Stripe, and look the session up in its dashboard."),
        _("If no money has come, dismiss the case. Money that comes later is still recorded."),
    ),
    Reason.STRIPE_DISAGREES: (
        _("The shop was told of this payment, but Stripe's own record does not show it received in full."),
        _("Check with Stripe. If the two sides now agree, approve the release."),
        If(
            "call_off",
            _("If the money never came, call the sale off. If the name has already gone, contact Stripe."),
        ),
        _("A false event means that the webhook secret may be known to others. Roll it."),
    ),
    Reason.PARTIAL_REFUND: (
        _("Part of the payment was refunded before the name was handed over."),
        If("approve", _("If that was an agreed reduction, approve the release.")),
        If("refund", _("Otherwise refund the rest.")),
        _ASK_AGAIN,
        If("call_off", _("To end the sale, refund the other instalments, or call it off and keep them.")),
    ),
    Reason.REFUND_FAILED: (
        _("A refund was not made, or came back, so the buyer has not had this money."),
        _("Stripe cannot refund a transfer that came by SWIFT, or more than 180 days ago."),
        _("Ask the buyer whether their card or account is still open."),
        _("Refund again, or pay them back in another way and say so in your note."),
        If("record_refund", _("If you pay them back from your own bank, record the refund that you sent.")),
        If("call_off", _("If the sale is off and you have paid them back yourself, call the sale off.")),
        If("approve", _("If the sale should go on without this refund, approve the release.")),
        _NO_NAME_WAITS,
    ),
    Reason.REFUND_OVERTAKEN: (
        _("The name reached the buyer before the hand-over could be taken back, so the refund was not sent."),
        _("The buyer has the name, and you have the money. Refund only if you mean to give them both."),
        _NO_NAME_WAITS,
    ),
    Reason.BANK_TRANSFER: (
        _("If the buyer got no account, switch on bank transfers at Stripe and tell them to try again."),
        _("If Stripe offers you none in this currency, take it out of the settings and end the order."),
        _("Money left in a cash balance is the buyer's. Return it in Stripe's dashboard."),
        _("Then dismiss the case."),
    ),
    Reason.REFUND_TO_SEND: (
        _("The shop cannot send this refund. Any hand-over that it ends has been taken back."),
        _("Send it from your bank, and only to the account that the money came from."),
        _("Once your statement shows it, record it here. The buyer is then told."),
    ),
    Reason.REFUND_UNKNOWN: (
        _("Stripe failed while making a refund, and lists none. No other is sent until this is settled."),
        _("Check with Stripe. If the refund has appeared, the case closes by itself."),
        _("If Stripe's dashboard shows none either, record that it was not made. You can then refund again."),
    ),
    Reason.DISPUTE: (
        _("The buyer's bank has disputed the payment."),
        If(
            _bank_is_deciding,
            _("Answer in Stripe's dashboard before the deadline. Print the evidence page and attach it."),
        ),
        If(
            _bank_is_deciding,
            _("The case follows the bank's news. If you lose it all, an open order closes."),
        ),
        If("approve", _("The bank has decided. If you are content with what is left, approve the release.")),
        _ASK_AGAIN,
        If("call_off", _("A part was charged back. To end the sale, refund the rest or call it off.")),
        _NO_NAME_WAITS,
    ),
    Reason.FRAUD_WARNING: (
        _("The card's issuer suspects that the cardholder did not pay this. A dispute often follows."),
        If("approve", _("A name cannot be taken back, so the safe course is a full refund.")),
        If("approve", _("Approve the release only if you have made sure of the buyer in another way.")),
        _NO_NAME_WAITS,
    ),
    Reason.RADAR_REVIEW: (
        _("Stripe Radar has put this payment up for review."),
        If(_review_is_open, _("Close the review in Stripe's dashboard, then check with Stripe here.")),
        If("approve", _("If you approved it there, approve it here too.")),
        _REFUND,
        _NO_NAME_WAITS,
    ),
    Reason.RELEASE_APPROVAL: (
        _("The payment is outside the limits within which a name is released by itself."),
        _("Look at the buyer and the payment in Stripe's dashboard. A transfer cannot be undone."),
        If("approve", _("If you trust the payment, approve the release.")),
        _REFUND,
    ),
    Reason.MANUAL_TRANSFER: (
        _("The buyer has paid and said where the name should go. The shop cannot do this hand-over itself."),
        If(
            _is_protected,
            _("The name has transfer protection. Lift that first, at the registrar."),
        ),
        If(
            _needs_only_the_code,
            _("Get the name's code at your registrar and supply it here. Never send it yourself."),
        ),
        If(
            lambda dossier: not _goes_by_push(dossier) and not _needs_only_the_code(dossier),
            _("Unlock the name at your registrar and supply its code here. Never send it yourself."),
        ),
        If(
            _goes_by_push,
            _("Get clearance here first, push to the buyer's account within the hour, then confirm it."),
        ),
    ),
    Reason.NAME_UNAVAILABLE: (
        _("The buyer has paid, but the name cannot be handed over as things stand."),
        _("Mend the cause at the registrar or in the listing, then try again."),
        If(_is_locked, _("The hand-over goes on when the lock ends. The buyer can also choose again.")),
        If(_goes_by_push, _("If the buyer's account was wrong, correct the destination.")),
        If("by_hand", _("If the registrar's API refuses, do it by hand.")),
        If("refund", _("If the name is gone for good, refund in full.")),
    ),
    Reason.NAME_GONE: (
        _("The buyer has paid, but the name is marked as sold elsewhere, or is withheld."),
        _("If that is wrong, put it right on the name's page. The case then closes, and the sale goes on."),
        _REFUND,
    ),
    **MARKETPLACE_RUNBOOKS,
    Reason.PUSH_UNKNOWN: (
        _("The shop sent a push and got no answer. It will not send another by itself."),
        _("Look at the name's outgoing pushes at the registrar."),
        _("If the push is there, confirm it. If you are sure there is none, say so: it is sent again."),
    ),
    Reason.TRANSFER_PROBLEM: (
        _("Something is wrong with the transfer."),
        If(
            "new_code",
            _("If the code was rejected or has expired, renew it at the registrar, then issue a new code."),
        ),
        If("correct_destination", _("If the buyer named the wrong place, correct the destination.")),
        If("no_push", _("If a push went to the wrong account, cancel it and say that none is pending.")),
        _("If an answer by e-mail is enough, send it and dismiss the case."),
    ),
    Reason.WRONG_DESTINATION: (
        _("The registry shows the name somewhere that the buyer did not name. It has been taken off sale."),
        _("Ask the buyer whether they have it. A reseller shows under another registrar's name."),
        _("If they have it, confirm the transfer complete, or correct the destination."),
        _("If not, tell your registrar at once, and refund the buyer."),
    ),
    Reason.BUYER_SILENT: (
        _("The buyer has paid, but has not taken the next step despite reminders."),
        _("Write to the buyer, or send the last e-mail again."),
        _("Dismiss the case to wait two more weeks, or refund if the sale is off."),
    ),
    Reason.RECALL: (
        _("The sale fell into doubt while the name could be moved. It stays off sale until it is safe."),
        _("At the registrar: lock the name, change its code, and cancel any pending transfer or push."),
        _("Then confirm that the name is safe. A refund that is waiting goes out after that."),
        _("If somebody other than the buyer has taken the name, first mark it as sold elsewhere."),
        If(
            "confirm_complete", _("If the buyer already has the name, confirm the transfer complete instead.")
        ),
    ),
    Reason.NAME_UNPAID: (
        _("The buyer has the name, and you do not have the money: it went back, or never came."),
        _("Ask the buyer to pay or to return the name. Your registrar may be able to dispute the transfer."),
        _("Then mark it as dealt with."),
    ),
    Reason.REGISTRAR_ACCOUNT: (
        _("A registrar refuses the account's key. Hand-overs from that account are waiting."),
        If(_api_is_closed, _("The registrar has closed its API to this account. Ask it for access.")),
        If(_address_is_refused, _("Add this server's public address to the API's allow-list there.")),
        If(
            lambda dossier: not _api_is_closed(dossier) and not _address_is_refused(dossier),
            _("Make a new key at the registrar, and enter it under Registrar accounts."),
        ),
        _("Use Test connection under Registrar accounts. When it passes, this case closes by itself."),
        _("If you can get no key, open each order that waits and choose Continue manually."),
    ),
    Reason.NAMES_WITHHELD: (
        _("The nightly check of your registrars took names off sale, because they could not be handed over."),
        _("Find them under Domains, by the status Withheld. Each gives its reason."),
        _("A name comes back by itself once it is renewed or in the account again. Mark any that you sold."),
        _("Then dismiss the case."),
    ),
    Reason.NAMESERVERS_FAILED: (
        "You asked for nameservers to be changed or put back, and the registrar has not shown that it did.",
        "Find the names under Domains, with the DNS filter: “Nameservers: not changed” and “cannot tell”.",
        "Mend the cause and choose the action again. This case closes by itself once all are done.",
        "Or change them at the registrar, and dismiss the case.",
    ),
    Reason.JOB_FAILED: (
        _("Background work was refused for good or kept failing, and the shop has stopped trying."),
        _("Mend the cause. The log has the details, under the task's key."),
        _("Then try it again, which is safe."),
        If("drop_job", _("An e-mail or an export that can never succeed may be dropped instead.")),
    ),
    Reason.MAIL_REFUSED: (
        _("The mail server refuses the staff's own mail, or the codes that buyers need to sign in."),
        _("Check EMAIL_URL, and that the contact address under Settings may send through that server."),
        _("Run “domainseal doctor” to try it. The case closes when the next such message is taken."),
    ),
    Reason.SECRETS_UNREADABLE: (
        _("No key in DOMAINSEAL_ENCRYPTION_KEYS reads these secrets. Until one does, no code is shown."),
        _("Add the key that the shop had before to the end of that list, and restart every process."),
        If("new_code", _("If that key is lost, issue a new code for this order.")),
        _("If it is lost, also enter each registrar's credentials again, and reset staff's authenticators."),
        _("Then run “domainseal rotate_keys --old-key-is-lost”, and change each code that it names."),
    ),
    Reason.EXPORT_UNKNOWN: (
        _("An analytics event got no answer, and is now too old for the receiver to recognise a repeat."),
        _("Look for the event's id at the receiver."),
        _("If it is missing, send it again. If it is there, dismiss the case."),
    ),
    Reason.RESTORED: (
        _("The database was restored from a backup, which knows nothing of later codes, pushes and refunds."),
        _("Check with Stripe, and look at the name at the registrar."),
        If(
            "confirm_complete",
            _("If the buyer has it, confirm the transfer complete. If it is on its way, wait for it."),
        ),
        _("If it is unlocked and the timeline shows no code, one may be out. Change it and lock the name."),
        _("If nothing happened beyond what the timeline shows, say so, and the sale goes on."),
        If("end_lease", "If your mail shows that this lease has ended since the backup, end it again first."),
    ),
    **LEASE_RUNBOOKS,
    Reason.PAYOUT_UNEXPLAINED: (
        _("A payout is not the sum of its lines at Stripe, or a line differs from the shop's records."),
        _("Find it under Payouts, and compare its page with the payout in Stripe's dashboard."),
        _("If a line differs, check its payment with Stripe. The case closes once everything agrees."),
        _("If the sum is off, ask Stripe. Once you can account for the difference, dismiss the case."),
    ),
    Reason.AUDIT: (
        _("Records break one of the shop's rules, or differ from Stripe's in a way that it cannot repair."),
        _("If a name could be lost, pause releases on the home page."),
        _("Have the cause found and mended, then dismiss the case."),
    ),
}


def runbook_of(case: ReviewCase, dossier: Dossier) -> tuple[StrOrPromise | If, ...]:
    is_wire = dossier.balance and dossier.balance.payment.provider == WIRE
    return (WIRE_RUNBOOKS if is_wire and case.reason in WIRE_RUNBOOKS else RUNBOOKS)[case.reason]


def steps_for(dossier: Dossier, possible: Collection[str]) -> list[StrOrPromise]:
    """`possible` has the keys of the actions that fit."""

    def applies(step: If) -> object:
        return step.condition in possible if isinstance(step.condition, str) else step.condition(dossier)

    steps = runbook_of(dossier.case, dossier)[1:] if dossier.case else ()
    return [
        step.text if isinstance(step, If) else step
        for step in steps
        if not isinstance(step, If) or applies(step)
    ]
