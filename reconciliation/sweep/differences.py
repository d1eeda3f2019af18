"""What a run can find."""

from orders.messages import MessageKind


class Difference(MessageKind):
    """Between Stripe's records and ours. `theirs` is Stripe's amount."""

    EVENT_MISSED = "event_missed", "No webhook brought this %(type)s event."
    ORDER_MOVED_ON = "order_moved_on", "The order was %(was)s; it is %(now)s, %(payment_status)s."
    PAYMENT_UNRECORDED = (
        "payment_unrecorded",
        "Stripe has a payment of %(amount)s that we had not recorded.",
    )
    PAYMENT_UNLISTED = "payment_unlisted", "We have %(amount)s paid; Stripe does not list the payment."
    PAYMENT_DIFFERS = "payment_differs", "We have %(amount)s paid; Stripe has %(theirs)s %(their_status)s."
    PAYMENT_CHANGED = (
        "payment_changed",
        "We had %(amount)s %(status)s; Stripe has %(theirs)s %(their_status)s.",
    )
    PAYMENT_WITHOUT_SESSION = (
        "payment_without_session",
        "This payment bears the shop's mark, but its session is not a paid one of ours.",
    )
    METADATA_CHANGED = "metadata_changed", "The payment's metadata has changed."
    FEE_CHANGED = "fee_changed", "Stripe's fee is %(amount)s."
    REVIEW_OPENED = "review_opened", "A Radar review is open."
    REVIEW_CHANGED = "review_changed", "The Radar review has changed."
    FRAUD_WARNING_MISSED = "fraud_warning_missed", "The bank has sent an early fraud warning."
    REFUND_MISSED = "refund_missed", "A refund of %(amount)s is %(status)s."
    REFUND_DIFFERS = "refund_differs", "We have a refund of %(amount)s; Stripe has %(theirs)s."
    REFUND_UNLISTED = "refund_unlisted", "We have a refund of %(amount)s that Stripe does not list."
    DISPUTE_MISSED = "dispute_missed", "A dispute over %(amount)s is %(status)s."
    DISPUTE_UNLISTED = "dispute_unlisted", "We have a dispute of %(amount)s that Stripe does not list."
    STOPPED_AFTER_RESTORE = "stopped_after_restore", "Stopped: check at the registrar."
    SESSION_FORGOTTEN = "session_forgotten", "Closed a Checkout Session that the backup does not know."
    PAYMENT_FORGOTTEN = (
        "payment_forgotten",
        "Took %(name)s off sale. Payment %(payment)s, which the backup does not know, is processing.",
    )
