"""What a run can find."""

from django.utils.translation import gettext_noop as _

from orders.messages import MessageKind


class Difference(MessageKind):
    """Between Stripe's records and ours. `theirs` is Stripe's amount."""

    EVENT_MISSED = "event_missed", _("No webhook brought this %(type)s event.")
    ORDER_MOVED_ON = "order_moved_on", _("The order was %(was)s; it is %(now)s, %(payment_status)s.")
    PAYMENT_UNRECORDED = (
        "payment_unrecorded",
        _("Stripe has a payment of %(amount)s that we had not recorded."),
    )
    PAYMENT_UNLISTED = "payment_unlisted", _("We have %(amount)s paid; Stripe does not list the payment.")
    PAYMENT_DIFFERS = "payment_differs", _("We have %(amount)s paid; Stripe has %(theirs)s %(their_status)s.")
    PAYMENT_CHANGED = (
        "payment_changed",
        _("We had %(amount)s %(status)s; Stripe has %(theirs)s %(their_status)s."),
    )
    PAYMENT_WITHOUT_SESSION = (
        "payment_without_session",
        _("This payment bears the shop's mark, but its session is not a paid one of ours."),
    )
    METADATA_CHANGED = "metadata_changed", _("The payment's metadata has changed.")
    FEE_CHANGED = "fee_changed", _("Stripe's fee is %(amount)s.")
    REVIEW_OPENED = "review_opened", _("A Radar review is open.")
    REVIEW_CHANGED = "review_changed", _("The Radar review has changed.")
    FRAUD_WARNING_MISSED = "fraud_warning_missed", _("The bank has sent an early fraud warning.")
    REFUND_MISSED = "refund_missed", _("A refund of %(amount)s is %(status)s.")
    REFUND_DIFFERS = "refund_differs", _("We have a refund of %(amount)s; Stripe has %(theirs)s.")
    REFUND_UNLISTED = "refund_unlisted", _("We have a refund of %(amount)s that Stripe does not list.")
    DISPUTE_MISSED = "dispute_missed", _("A dispute over %(amount)s is %(status)s.")
    DISPUTE_UNLISTED = "dispute_unlisted", _("We have a dispute of %(amount)s that Stripe does not list.")
    STOPPED_AFTER_RESTORE = "stopped_after_restore", _("Stopped: check at the registrar.")
    SESSION_FORGOTTEN = "session_forgotten", _("Closed a Checkout Session that the backup does not know.")
    PAYMENT_FORGOTTEN = (
        "payment_forgotten",
        _("Took %(name)s off sale. Payment %(payment)s, which the backup does not know, is processing."),
    )
