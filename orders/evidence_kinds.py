"""What a case can say, beyond ids, dates, amounts and other people's words."""

from django.utils.translation import gettext_noop as _

from orders.messages import MessageKind


class Problem(MessageKind):
    """What went wrong."""

    # The text of an error that has no code, as the log has it.
    ERROR = "error", _("%(error)s")
    UNLISTED_REVERSAL = (
        "unlisted_reversal",
        _("%(status)s, with a refund or dispute that Stripe does not list"),
    )
    STILL_PROCESSING = "still_processing", _("Still processing after %(days)s days.")
    PAID_FOR_ANOTHER_ORDER = "paid_for_another_order", _("This payment is recorded for another order.")
    NO_BANK_DETAILS = (
        "no_bank_details",
        _("The buyer got no account to pay into. Stripe says: %(stripe_says)s"),
    )
    CASH_STRANDED = (
        "cash_stranded",
        _("%(amount)s is left in the buyer's cash balance. Stripe says: %(stripe_says)s"),
    )
    REFUND_UNANSWERED = "refund_unanswered", _("Stripe answered 500, and lists no such refund.")
    REFUND_REFUSED = "refund_refused", _("Stripe refused: %(stripe_says)s")
    REFUND_RULED_OUT = "refund_ruled_out", _("Staff confirmed that Stripe made no refund.")
    REFUND_NOT_SENT = "refund_not_sent", _("Staff did not send it.")
    REFUND_OF_REVERSED = "refund_of_reversed", _("The buyer's bank took the transfer back meanwhile.")
    REFUNDED_IN_DASHBOARD = (
        "refunded_in_dashboard",
        _("Another refund was made in Stripe's dashboard meanwhile."),
    )
    # Only on refunds that 0.1.0 left unsent.
    REFUND_TOO_LATE = (
        "refund_too_late",
        _("The name reached the buyer before the hand-over could be withdrawn."),
    )
    SOLD_ELSEWHERE = "sold_elsewhere", _("The name is marked as sold elsewhere.")
    LAPSED = "lapsed", _("The registry shows that the name has lapsed.")
    MOVED_BEFORE_RELEASE = (
        "moved_before_release",
        _("The name moved to another registrar before its release."),
    )
    NOT_IN_ACCOUNT = "not_in_account", _("The name is no longer in the registrar account.")
    EXPIRED_OR_FROZEN = "expired_or_frozen", _("The name has expired, or the registrar has frozen it.")
    PAID_WITHOUT_ORDER = (
        "paid_without_order",
        _("A payment without an order is for this name too. Settle its case first."),
    )
    UNKNOWN_NAME_STATUS = (
        "unknown_name_status",
        _("The registrar gives the name a status that the shop does not know. Check it there."),
    )
    TRANSFER_LOCKED = "transfer_locked", _("The name cannot leave its registrar yet.")
    TRANSFER_BARRED = (
        "transfer_barred",
        _("The registry forbids a transfer, so no code would work. Ask your registrar why."),
    )
    TRANSFER_PROTECTED = (
        "transfer_protected",
        _("The name has transfer protection. No code works until you lift it in the registrar's dashboard."),
    )
    CODE_ALREADY_SEEN = (
        "code_already_seen",
        _(
            "An earlier buyer has seen this name's code. "
            "Change it at the registrar, and keep the name locked."
        ),
    )
    STAYS_LOCKED = (
        "stays_locked",
        _("The registrar accepts the unlock, but keeps showing the name as locked."),
    )
    STAYS_UNLOCKED = (
        "stays_unlocked",
        _("The registrar accepts the lock, but keeps showing the name as unlocked."),
    )
    KEY_REFUSED = "key_refused", _("The registrar refuses our key.")
    KEY_LACKS_RIGHTS = "key_lacks_rights", _("The right to lock, unlock, read codes and push.")
    WENT_ELSEWHERE = "went_elsewhere", _("The name is now at another registrar than the buyer named.")
    DROPPED = "dropped", _("The name has a new registration date: it dropped and was registered again.")
    TRANSFER_PENDING = "transfer_pending", _("The registry shows a pending transfer.")
    RESTORED = (
        "restored",
        _(
            "The database was restored from a backup. "
            "This name may have been handed over since that was taken."
        ),
    )


class NameTrouble(MessageKind):
    EXPIRING = "leased_name_expiring", "The name expires soon, or has expired."
    OFF_SALE = "leased_name_off_sale", "The name is off sale, so nothing is charged."
    UNCONFIRMED = "leased_name_unconfirmed", "The registrar does not confirm the name, so nothing is charged."


class Risk(MessageKind):
    """Why a sound payment needs a person's approval."""

    UNKNOWN_METHOD = (
        "unknown_method",
        _("Paid by an unknown method, which can be reversed more easily than a card."),
    )
    NOT_A_CARD = "not_a_card", _("Paid by %(method)s, which can be reversed more easily than a card.")
    NO_3D_SECURE = "no_3d_secure", _("The card was not authenticated by 3-D Secure (not used).")
    NOT_AUTHENTICATED = "not_authenticated", _("The card was not authenticated by 3-D Secure (%(result)s).")
    WIRE = "wire", _("Paid by wire, which only your own bank statement can confirm.")
    NO_LIMIT = "no_limit", _("No automatic limit is set for %(currency)s.")
    ABOVE_LIMIT = "above_limit", _("%(amount)s is above the automatic limit of %(limit)s.")
    DAILY_CAP = "daily_cap", _("The day's cap on automatic releases is reached.")


class RecallTask(MessageKind):
    """What staff must do to take a hand-over back."""

    CANCEL_PUSH = "cancel_push", _("A push may be pending. Cancel it, or make sure that there is none.")
    CHANGE_CODE = (
        "change_code",
        _("The buyer has seen the code. Change it, and make sure that no transfer is pending."),
    )
    LOCK_AGAIN = "lock_again", _("The name was unlocked by hand, and the code was not shown. Lock it again.")
    LOCK_FAILED = "lock_failed", _("The name could not be locked again. %(problem)s")


class PushReceipt(MessageKind):
    """How we know that a push was sent."""

    PUSH_REFERENCE = "push_reference", _("%(reference)s")
    PUSH_CONFIRMED = "push_confirmed", _("confirmed by %(staff)s")


class Remark(MessageKind):
    """A note that the shop adds to a case in a person's name."""

    ASSIGNED = "assigned", _("Assigned to %(assignee)s.")
    UNASSIGNED = "unassigned", _("Assigned to nobody.")


class SecretOwner(MessageKind):
    """Whose stored secret cannot be decrypted."""

    ACCOUNT_SECRET = "account_secret", _("registrar account %(owner)s")
    MARKETPLACE_SECRET = "marketplace_secret", _("marketplace %(owner)s")
    TRANSFER_SECRET = "transfer_secret", _("transfer %(owner)s")
    AUTHENTICATOR_SECRET = "authenticator_secret", _("authenticator %(owner)s")
