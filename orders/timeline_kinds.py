"""What a timeline entry can say. A kind is never removed, since the timeline is kept for good."""

from django.utils.translation import gettext_noop as _

from orders.messages import MessageKind


class Entry(MessageKind):
    """What happened."""

    SEALED = "sealed", _("Ordered at %(amount)s")
    STATE_CHANGED = "state_changed", _("Order is now: %(state)s")
    NAME_FREED = "name_freed", _("Name no longer reserved")
    CANCELLATION_REQUESTED = "cancellation_requested", _("Cancellation requested")
    ATTEMPT_STARTED = "attempt_started", _("Payment page opened")
    ATTEMPT_CHANGED = "attempt_changed", _("Checkout is %(status)s")
    PAYMENT_AWAITED = "payment_awaited", _("Payment awaited")
    AWAITED_PAYMENT_CHANGED = "awaited_payment_changed", _("Awaited payment is now: %(status)s")
    CHARGE_STARTED = "charge_started", _("Charge to the saved card begun")
    CHARGE_CHANGED = "charge_changed", _("Charge to the saved card: %(status)s")
    CARD_SAVED = "card_saved", _("Card saved, with this consent: %(consent)s")
    CARD_GONE = "card_gone", _("Stripe no longer has the saved card")
    LEASE_ENDED = "lease_ended", _("Lease ended early")
    PAYMENT_ACCEPTED = "payment_accepted", _("Payment of %(amount)s accepted")
    PAYMENT_NOT_ACCEPTED = (
        "payment_not_accepted",
        _("Payment of %(amount)s recorded, not accepted: %(reason)s"),
    )
    PART_RECEIVED = "part_received", _("%(amount)s of the transfer has arrived so far")
    WIRE_RECORDED = "wire_recorded", _("Wire of %(amount)s recorded")
    WIRE_ENTRY_REVERSED = "wire_entry_reversed", _("Entry of %(amount)s reversed")
    REFUND_REQUESTED = "refund_requested", _("Refund of %(amount)s requested")
    REFUND_CHANGED = "refund_changed", _("Refund of %(amount)s is %(status)s")
    DISPUTE_CHANGED = "dispute_changed", _("Dispute over %(amount)s is now: %(dispute_status)s")
    CHECKED_WITH_STRIPE = "checked_with_stripe", _("Checked with Stripe")
    CASE_OPENED = "case_opened", _("Case opened: %(reason)s")
    CASE_CHANGED = "case_changed", _("Case has new evidence: %(reason)s")
    CASE_CLOSED = "case_closed", _("Case closed (%(resolution)s): %(reason)s")
    GATE_PASSED = "gate_passed", _("Payment passed the checks for release")
    STAGE_CHANGED = "stage_changed", _("Transfer is now: %(stage)s")
    REGISTRAR_CALLED = "registrar_called", _("Registrar %(action)s: %(outcome)s")
    CODE_SHOWN = "code_shown", _("Code shown to the buyer")
    CLEARED_TO_PUSH = "cleared_to_push", _("Cleared for a manual push")
    DESTINATION_CORRECTED = "destination_corrected", _("Destination corrected")
    SWITCHED_TO_BY_HAND = "switched_to_by_hand", _("Switched to a manual transfer")
    ARRIVAL_CLAIMED = "arrival_claimed", _("Buyer confirms having the name")
    ARRIVAL_DOUBTED = "arrival_doubted", _("The name has not moved yet, so the transfer stays open")
    MAIL_QUEUED = "mail_queued", _("E-mail queued: %(mail_subject)s")


class Why(MessageKind):
    """What set it off."""

    ORDERED = "ordered", _("ordered and accepted the terms")
    PAYING = "paying", _("started to pay")
    RETURNED = "returned", _("came back from Checkout")
    CANCELLED = "cancelled", _("cancelled the order")
    CANCELLED_BY_API = "cancelled_by_api", _("cancelled through the API")
    CANCELLED_TO_REORDER = "cancelled_to_reorder", _("cancelled, to order at another price")
    CHOSE_DESTINATION = "chose_destination", _("said where the name should go")
    ASKED_FOR_CODE = "asked_for_code", _("asked to see the code")
    SAYS_IT_ARRIVED = "says_it_arrived", _("says that the name has arrived")
    REPORTED_PROBLEM = "reported_problem", _("reported a problem")
    GAVE_CARD = "gave_card", _("gave a card for the lease")
    GAVE_NAMESERVERS = "gave_nameservers", _("asked for nameservers")
    ENDED_LEASE = "ended_lease", _("ended the lease")
    INSTALMENT_DUE = "instalment_due", _("an instalment fell due")
    LEASE_CHECK = "lease_check", _("following the lease")
    STAFF_NOTE = "staff_note", _("%(note)s")
    STAFF_CHECK = "staff_check", _("Check with Stripe")
    SENT_AGAIN = "sent_again", _("sent again")
    STRIPE_EVENT = "stripe_event", _("%(type)s %(id)s")
    SCHEDULED_CHECK = "scheduled_check", _("scheduled check")
    BANK_NEWS = "bank_news", _("news of a bank transfer")
    ORDER_REVIEW = "order_review", _("checking the name and the payments")
    FOLLOWING_REFUND = "following_refund", _("following a refund")
    RELEASE_GATE = "release_gate", _("checks before release")
    HAND_OVER = "hand_over", _("hand-over")
    REVIEW_QUEUE = "review_queue", _("review queue")
    JOB_GIVEN_UP = "job_given_up", _("background work failed")
    ANALYTICS_EXPORT = "analytics_export", _("analytics export")
    RECONCILIATION = "reconciliation", _("check %(run)s against Stripe")
