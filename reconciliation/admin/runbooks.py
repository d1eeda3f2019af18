"""For each reason: what it means, and what to do about it."""

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from orders.reasons import Reason

_ACCEPT_OR_RETURN = _("If it is the buyer's honest payment and you are content with it, accept it.")
_OTHERWISE_REFUND = _(
    "Otherwise refund it in full. The case closes by itself once Stripe has made the refund."
)
_KEEP = _("Keep it only if you have settled with the buyer in another way.")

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
RUNBOOKS: dict[str, tuple[StrOrPromise, ...]] = {
    Reason.AMOUNT_MISMATCH: (
        _("Stripe took another amount than the sealed price, so the order is not confirmed."),
        _("Compare the two amounts. Part payments are never added up."),
        _("To sell at the amount paid, accept it. Refund an excess once the transfer is complete."),
        _OTHERWISE_REFUND,
    ),
    Reason.CURRENCY_MISMATCH: (
        _("Stripe took the payment in another currency than the sealed one."),
        _("See in Stripe's dashboard what the payment is worth to you."),
        _ACCEPT_OR_RETURN,
        _OTHERWISE_REFUND,
    ),
    Reason.SESSION_MISMATCH: (
        _("The payment names this order, but came through a session that the shop did not make for it."),
        _("See in Stripe's dashboard who paid, and who made the session."),
        _ACCEPT_OR_RETURN,
        _OTHERWISE_REFUND,
    ),
    Reason.METADATA_MISMATCH: (
        _("The payment came through this order's session, but its metadata says something else."),
        _("Search for the order that Stripe names, and find out which name the payer meant to buy."),
        _("Accept the payment only if it was meant for this order. It cannot be moved to another."),
        _OTHERWISE_REFUND,
    ),
    Reason.LATE_PAYMENT: (
        _("You hold money for an order that has closed. The name may have been sold again since."),
        _("If the name is still free and the buyer wants it, reinstate the order."),
        _OTHERWISE_REFUND,
        _KEEP,
    ),
    Reason.SECOND_PAYMENT: (
        _("The order was already paid when this payment came. The sale goes on meanwhile."),
        _("Refund this payment in full. The first one stays the purchase."),
        _("If the first one has been refunded instead, make this one the purchase."),
        _KEEP,
    ),
    Reason.UNKNOWN_ORDER: (
        _("The payment bears this shop's mark, but its order is not here. A restored backup can cause this."),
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
        _("If the money never came, call the sale off. If the name has already gone, contact Stripe."),
        _("A false event means that the webhook secret may be known to others. Roll it."),
    ),
    Reason.PARTIAL_REFUND: (
        _("Part of the payment was refunded before the name was handed over."),
        _("If that was an agreed reduction, approve the release."),
        _("Otherwise refund the rest."),
    ),
    Reason.REFUND_FAILED: (
        _("A refund was not made, or came back. You still have the money."),
        _("Ask the buyer whether their card or account is still open."),
        _("Refund again, or pay them back in another way and say so in your note."),
        _("If the sale is off and you have paid them back yourself, call the sale off."),
        _("If the sale should go on, approve the release. Where no name waits, mark it as dealt with."),
    ),
    Reason.REFUND_UNKNOWN: (
        _("Stripe failed while making a refund, and lists none. No other is sent until this is settled."),
        _("Check with Stripe. If the refund has appeared, the case closes by itself."),
        _("If Stripe's dashboard shows none either, record that it was not made. You can then refund again."),
    ),
    Reason.DISPUTE: (
        _("The buyer's bank has disputed the payment."),
        _("Answer in Stripe's dashboard before the deadline. Print the evidence page and attach it."),
        _("Before the transfer, the name waits for the bank. If you win, approve the release."),
        _("If you lose it all, the order closes by itself. If only a part, approve or call the sale off."),
        _("After the transfer, answer and then mark it as dealt with. It returns when the bank has news."),
    ),
    Reason.FRAUD_WARNING: (
        _("The card's issuer suspects that the cardholder did not pay this. A dispute often follows."),
        _("A name cannot be taken back, so the safe course is a full refund."),
        _("Approve the release only if you have made sure of the buyer in another way."),
        _("If the name has already gone, mark it as dealt with and keep the evidence for a dispute."),
    ),
    Reason.RADAR_REVIEW: (
        _("Stripe Radar has put this payment up for review."),
        _("Close the review in Stripe's dashboard, then check with Stripe here."),
        _("If you approved it there, approve it here too. Where no name waits, mark it as dealt with."),
        _OTHERWISE_REFUND,
    ),
    Reason.RELEASE_APPROVAL: (
        _("The payment is sound, but outside the limits within which a name is released by itself."),
        _("Look at the buyer and the payment in Stripe's dashboard. A transfer cannot be undone."),
        _("If you trust the payment, approve the release."),
        _OTHERWISE_REFUND,
    ),
    Reason.MANUAL_TRANSFER: (
        _("The buyer has paid and said where the name should go. The shop cannot do this hand-over itself."),
        _("By code: unlock the name at your registrar and supply its code here. Never send it yourself."),
        _("By push: get clearance here first, push to the buyer's account within the hour, then confirm it."),
    ),
    Reason.NAME_UNAVAILABLE: (
        _("The buyer has paid, but the name cannot be handed over as things stand."),
        _("Mend the cause at the registrar or in the listing, then try again."),
        _("If the buyer's account was wrong, correct the destination. If the API refuses, do it by hand."),
        _("If the name is gone for good, refund in full."),
    ),
    Reason.PUSH_UNKNOWN: (
        _("The shop sent a push and got no answer. It will not send another by itself."),
        _("Look at the name's outgoing pushes at the registrar."),
        _("If the push is there, confirm it. If you are sure there is none, say so: it is sent again."),
    ),
    Reason.TRANSFER_PROBLEM: (
        _("Something is wrong with the transfer."),
        _("If the code was rejected or has expired, renew it at the registrar, then issue a new code."),
        _("If the buyer named the wrong place, correct the destination."),
        _("If a push went to the wrong account, cancel it and say that none is pending."),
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
        _("The money fell into doubt while the name could be moved. It stays off sale until it is safe."),
        _("At the registrar: lock the name, change its code, and cancel any pending transfer or push."),
        _("Then confirm that the name is safe. A refund that is waiting goes out after that."),
        _("If the buyer already has the name, confirm the transfer complete instead."),
    ),
    Reason.NAME_UNPAID: (
        _("The buyer took the name while the hand-over was being taken back. You do not have the money."),
        _("Ask the buyer to pay or to return the name. Your registrar may be able to dispute the transfer."),
        _("Then mark it as dealt with."),
    ),
    Reason.REGISTRAR_ACCOUNT: (
        _("A registrar refuses the account's key. Hand-overs from that account are waiting."),
        _("Make a new key at the registrar, and enter it under Registrar accounts."),
        _("Use Test connection there. When it passes, this case closes by itself."),
        _("If you can get no key, open each order that waits and choose Go on by hand."),
    ),
    Reason.JOB_FAILED: (
        _("A piece of background work kept failing, and the shop has stopped trying."),
        _("Mend the cause. The log has the details, under the job's key."),
        _("Then retry the job. Running it again is safe."),
        _("An e-mail or an export that can never succeed may be dropped instead."),
    ),
    Reason.EXPORT_UNKNOWN: (
        _("An analytics event got no answer, and is now too old for the receiver to recognise a repeat."),
        _("Look for the event's id at the receiver."),
        _("If it is missing, send it again. If it is there, dismiss the case."),
    ),
    Reason.RESTORED: (
        _("The database was restored from a backup, which knows nothing of later codes, pushes and refunds."),
        _("Check with Stripe, and look at the name at the registrar."),
        _("If the buyer has it, confirm the transfer complete. If it is on its way, wait until it arrives."),
        _("If it is unlocked and the timeline shows no code, one may be out. Change it and lock the name."),
        _("If nothing happened beyond what the timeline shows, say so, and the sale goes on."),
    ),
    Reason.AUDIT: (
        _("Records break one of the shop's rules, or differ from Stripe's in a way that it cannot repair."),
        _("If a name could be lost, pause releases on the home page."),
        _("Have the cause found and mended, then dismiss the case."),
    ),
}
