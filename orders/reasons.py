"""Why a case can be opened, and how it can end."""

from django.db.models import IntegerChoices, TextChoices
from django.utils.translation import gettext_lazy as _


class Reason(TextChoices):
    AMOUNT_MISMATCH = "amount_mismatch", _("Paid another amount")
    CURRENCY_MISMATCH = "currency_mismatch", _("Paid in another currency")
    SESSION_MISMATCH = "session_mismatch", _("Paid through another session")
    METADATA_MISMATCH = "metadata_mismatch", _("Payment names another order")
    LATE_PAYMENT = "late_payment", _("Paid, but the order is closed")
    SECOND_PAYMENT = "second_payment", _("Paid twice")
    REFUND_RETURNED = "refund_returned", _("A refund came back")
    NAME_OFF_SALE = "name_off_sale", _("Paid, but the name is off sale")
    EXCESS_PAYMENT = "excess_payment", _("Paid more than the price")
    UNKNOWN_ORDER = "unknown_order", _("Payment without an order")
    UNEXPECTED_STATUS = "unexpected_status", _("Checkout in an unexpected status")

    STRIPE_DISAGREES = "stripe_disagrees", _("Stripe does not bear the payment out")
    PARTIAL_REFUND = "partial_refund", _("Partly refunded before release")
    REFUND_FAILED = "refund_failed", _("Refund failed")
    REFUND_UNKNOWN = "refund_unknown", _("Refund outcome unknown")
    BANK_TRANSFER = "bank_transfer", _("Stripe refused a bank transfer")
    REFUND_TO_SEND = "refund_to_send", _("Send a refund from your bank")
    REFUND_OVERTAKEN = "refund_overtaken", _("Refund not sent: the name arrived")
    DISPUTE = "dispute", _("Dispute")
    FRAUD_WARNING = "fraud_warning", _("Early fraud warning")
    RADAR_REVIEW = "radar_review", _("Radar review")
    RELEASE_APPROVAL = "release_approval", _("Release needs approval")

    MANUAL_TRANSFER = "manual_transfer", _("Manual transfer")
    NAME_UNAVAILABLE = "name_unavailable", _("Name cannot be handed over")
    NAME_GONE = "name_gone", _("The name of a paid order has gone")
    PUSH_UNKNOWN = "push_unknown", _("Push outcome unknown")
    TRANSFER_PROBLEM = "transfer_problem", _("Buyer reports a problem")
    WRONG_DESTINATION = "wrong_destination", _("Name went elsewhere")
    BUYER_SILENT = "buyer_silent", _("Buyer has not acted")
    RECALL = "recall", _("Take the hand-over back")
    NAME_UNPAID = "name_unpaid", _("Name gone, money returned")
    REGISTRAR_ACCOUNT = "registrar_account", _("Registrar refuses our key")
    NAMES_WITHHELD = "names_withheld", _("Names taken off sale")
    NAMESERVERS_FAILED = "nameservers_failed", "Nameservers were not changed"

    LEASE_OVERDUE = "lease_overdue", "An instalment is overdue"
    LEASED_NAME = "leased_name", "A leased name needs attention"
    NAMESERVERS_ASKED = "nameservers_asked", "A lease's buyer asks for nameservers"
    NAMESERVERS_TO_SET = "nameservers_to_set", "Set a leased name's nameservers"
    NAMESERVERS_TO_RESTORE = "nameservers_to_restore", "Restore a leased name's nameservers"

    DELIST = "delist", _("Take a name off another marketplace")
    RELIST = "relist", _("List a name again at another marketplace")
    SALE_UNKNOWN = "sale_unknown", _("Cannot tell whether a name sold elsewhere")
    SOLD_TWICE = "sold_twice", _("Sold twice")
    SALE_CANCELLED = "sale_cancelled", _("A sale elsewhere was cancelled")
    MARKETPLACE_FAILS = "marketplace_fails", _("A marketplace cannot be read")

    JOB_FAILED = "job_failed", _("Background work failed")
    MAIL_REFUSED = "mail_refused", _("The mail server refuses our mail")
    SECRETS_UNREADABLE = "secrets_unreadable", _("Stored secrets cannot be decrypted")
    EXPORT_UNKNOWN = "export_unknown", _("Analytics outcome unknown")
    PAYOUT_UNEXPLAINED = "payout_unexplained", _("A payout does not add up")
    RESTORED = "restored", _("Restored from a backup")
    AUDIT = "audit", _("Audit found a broken rule")


class Resolution(TextChoices):
    """The staff API gives the English label, so programs may depend on it."""

    # By staff.
    APPROVED = "approved", _("approved")
    ACCEPTED = "accepted", _("accepted")
    KEPT = "kept", _("kept")
    CALLED_OFF = "called_off", _("called off")
    OWED_AGAIN = "owed_again", _("owed again")
    NOT_MADE = "not_made", _("not made")
    DISMISSED = "dismissed", _("dismissed")
    RETRIED = "retried", _("retried")
    DROPPED = "dropped", _("dropped")
    RESENT = "resent", _("resent")
    CODE_SUPPLIED = "code_supplied", _("code supplied")
    NEW_CODE = "new_code", _("new code")
    PUSH_SENT = "push_sent", _("push sent")
    NO_PUSH_PENDING = "no_push_pending", _("no push is pending")
    NAME_SAFE = "name_safe", _("name is safe")
    DESTINATION_CORRECTED = "destination_corrected", _("destination corrected")
    BY_HAND = "by_hand", _("manual")
    NOT_HANDED_OVER = "not_handed_over", _("nothing was handed over")
    DECLINED = "declined", "declined"
    DONE = "done", "done"
    # By the shop, once the cause has gone.
    MONEY_RETURNED = "money_returned", _("money returned")
    PAYMENT_KEPT = "payment_kept", _("payment kept")
    NO_LONGER_PROCESSING = "no_longer_processing", _("the payment is no longer processing")
    NEVER_PAID = "never_paid", _("Stripe has no payment for it")
    REFUND_FOUND = "refund_found", _("the refund was found")
    REFUND_SENT = "refund_sent", _("the refund was sent")
    WIRE_REVERSED = "wire_reversed", _("the wire was recorded by mistake")
    NOTHING_OWED = "nothing_owed", _("nothing more is owed under it")
    NO_EXCESS = "no_excess", _("no excess is owed")
    PAID_OR_GONE = "paid_or_gone", _("the price is paid, or the name has gone")
    NAME_BACK = "name_back", _("the name is back")
    BUYER_CHOSE_AGAIN = "buyer_chose_again", _("the buyer chose again")
    BUYER_ASKED_AGAIN = "buyer_asked_again", _("the buyer is asked again")
    DESTINATION_CHANGED = "destination_changed", _("the destination changed")
    LOCK_ENDED = "lock_ended", _("the transfer lock has ended")
    CODE_READABLE = "code_readable", _("the code could be shown")
    NAME_LEFT = "name_left", _("the name left the account")
    TRANSFER_MOVED_ON = "transfer_moved_on", _("the transfer moved on")
    TRANSFER_COMPLETE = "transfer_complete", _("transfer complete")
    WITHDRAWN = "withdrawn", _("hand-over withdrawn")
    KEY_WORKS = "key_works", _("the key works again")
    CONNECTION_TESTED = "connection_tested", _("the connection test passed")
    ACCOUNT_DELETED = "account_deleted", _("the account was deleted")
    MARKETPLACE_ANSWERS = "marketplace_answers", _("the marketplace answered as it should")
    MAIL_ACCEPTED = "mail_accepted", _("the mail server took the next message")
    SECRETS_READABLE = "secrets_readable", _("the keys read every secret again")
    PAYOUT_EXPLAINED = "payout_explained", _("the payout adds up")
    RULE_HOLDS = "rule_holds", _("the rule holds again")
    NOT_OVERDUE = "not_overdue", "it was paid, or the lease has stopped"
    NO_LONGER_NEEDED = "no_longer_needed", "no longer needed"
    # Only on cases that 0.1.0 closed.
    REFUND_FAILED_OR_GONE = "refund_failed_or_gone", _("the refund failed, or the name has gone")


class Urgency(IntegerChoices):
    URGENT = 1, _("Urgent")
    HIGH = 2, _("High")
    NORMAL = 3, _("Normal")


OBJECTIONS = frozenset(
    {
        Reason.AMOUNT_MISMATCH,
        Reason.CURRENCY_MISMATCH,
        Reason.SESSION_MISMATCH,
        Reason.METADATA_MISMATCH,
        Reason.LATE_PAYMENT,
        Reason.SECOND_PAYMENT,
        Reason.REFUND_RETURNED,
        Reason.NAME_OFF_SALE,
        Reason.UNKNOWN_ORDER,
    }
)
"""A real payment that was not accepted. It ends accepted, returned or expressly kept."""

STOPS = frozenset(
    {
        Reason.STRIPE_DISAGREES,
        Reason.PARTIAL_REFUND,
        Reason.REFUND_FAILED,
        Reason.DISPUTE,
        Reason.FRAUD_WARNING,
        Reason.RADAR_REVIEW,
    }
)
"""Doubt about a payment. Before the transfer it ends in approval or the money's return."""

NOTICES = frozenset(
    {
        Reason.BANK_TRANSFER,
        Reason.UNEXPECTED_STATUS,
        Reason.TRANSFER_PROBLEM,
        Reason.BUYER_SILENT,
        Reason.LEASE_OVERDUE,
        Reason.LEASED_NAME,
        Reason.REGISTRAR_ACCOUNT,
        Reason.NAMES_WITHHELD,
        Reason.NAMESERVERS_FAILED,
        Reason.DELIST,
        Reason.RELIST,
        Reason.SALE_UNKNOWN,
        Reason.SOLD_TWICE,
        Reason.SALE_CANCELLED,
        Reason.MARKETPLACE_FAILS,
        Reason.MAIL_REFUSED,
        Reason.SECRETS_UNREADABLE,
        Reason.EXPORT_UNKNOWN,
        Reason.PAYOUT_UNEXPLAINED,
        Reason.AUDIT,
    }
)
"""Staff may dismiss these: the shop has nothing to decide, and what is left to do lies outside it."""

_URGENT = {
    Reason.RECALL,
    Reason.NAME_UNPAID,
    Reason.NAME_GONE,
    Reason.DELIST,
    Reason.SOLD_TWICE,
    Reason.DISPUTE,
    Reason.STRIPE_DISAGREES,
    Reason.WRONG_DESTINATION,
    Reason.UNKNOWN_ORDER,
    Reason.SECRETS_UNREADABLE,
    Reason.RESTORED,
    Reason.AUDIT,
}
_NORMAL = {
    Reason.RELIST,
    Reason.SALE_CANCELLED,
    Reason.SECOND_PAYMENT,
    Reason.EXCESS_PAYMENT,
    Reason.NAMES_WITHHELD,
    Reason.NAMESERVERS_FAILED,
    Reason.BUYER_SILENT,
    Reason.EXPORT_UNKNOWN,
}


def urgency_of(reason: Reason) -> Urgency:
    return Urgency.URGENT if reason in _URGENT else Urgency.NORMAL if reason in _NORMAL else Urgency.HIGH
