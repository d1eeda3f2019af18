"""For each situation: whose turn it is, and the words that say so."""

from enum import StrEnum, auto

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from fulfillment.buyer_status.situations import Situation


class Turn(StrEnum):
    """What the buyer can do now."""

    PAY = auto()
    LEASE = auto()
    CHOOSE_DESTINATION = auto()
    GET_CODE = auto()
    USE_CODE = auto()
    ACCEPT_PUSH = auto()
    WAIT = auto()
    NOTHING = auto()


WORDS: dict[Situation, tuple[Turn, StrOrPromise]] = {
    Situation.TO_PAY: (
        Turn.PAY,
        _("We are waiting for your payment. The name is reserved for you until %(until)s."),
    ),
    Situation.PAYMENT_FAILED: (
        Turn.PAY,
        _("Your payment did not go through. You can pay again until %(until)s."),
    ),
    Situation.PAYMENT_UNUSED: (
        Turn.PAY,
        _("Your earlier payment was not used for this order. You can pay again until %(until)s, or cancel."),
    ),
    Situation.PROCESSING: (
        Turn.WAIT,
        _("Your bank is processing the payment, which can take several days. Please do not pay again."),
    ),
    Situation.PROCESSING_OFF_SALE: (
        Turn.WAIT,
        _(
            "The name was taken off sale while your bank was processing the payment. If the money arrives, "
            "a person will refund you, unless the sale can still go on."
        ),
    ),
    Situation.CLOSING: (
        Turn.WAIT,
        _("We are closing this order, as soon as we are sure that it was not paid."),
    ),
    Situation.CHECKING_PAYMENT: (
        Turn.WAIT,
        _("A person is checking your payment. Please do not pay again. %(news)s"),
    ),
    Situation.PAID_OFF_SALE: (
        Turn.WAIT,
        _(
            "The name was taken off sale just as you paid. A person will refund you, unless the sale can "
            "still go on. %(news)s"
        ),
    ),
    Situation.DISPUTED: (Turn.WAIT, _("The order is on hold until your bank decides.")),
    Situation.REFUNDING: (Turn.WAIT, _("A refund is under way. We will e-mail you when it has been made.")),
    Situation.LEASING: (
        Turn.LEASE,
        _(
            "We will charge your next instalment, %(instalment)s, to your card ending in %(card)s on "
            "%(day)s. The transfer starts after your last instalment."
        ),
    ),
    Situation.SAVING_CARD: (
        Turn.LEASE,
        _(
            "Your next instalment, %(instalment)s, is due on %(day)s. We will charge it to the card that you "
            "have just used. The transfer starts after your last instalment."
        ),
    ),
    Situation.LEASE_BY_LINK: (
        Turn.LEASE,
        _("Your next instalment, %(instalment)s, is due on %(day)s. The transfer starts after the last."),
    ),
    Situation.LEASE_OVERDUE: (
        Turn.LEASE,
        _(
            "Your instalment of %(instalment)s was due on %(day)s, and we could not charge it to your card. "
            "Please pay it now."
        ),
    ),
    Situation.LEASE_ON_HOLD: (
        Turn.WAIT,
        _("Your lease is on hold while a person checks it. Nothing is charged meanwhile."),
    ),
    Situation.LEASE_ENDING: (
        Turn.WAIT,
        _("Your lease is ending, and no new charge is made. We will e-mail you when it is settled."),
    ),
    Situation.LEASE_ENDED: (
        Turn.NOTHING,
        _(
            "The lease has ended early, and the name will not be transferred. You owe nothing more, and what "
            "you paid stays with the seller."
        ),
    ),
    Situation.CHECKING_ORDER: (
        Turn.WAIT,
        _("Your payment is in. A person is checking the order before the transfer goes on. %(news)s"),
    ),
    Situation.NAME_IN_DOUBT: (
        Turn.WAIT,
        _(
            "Your payment is in, but the name may no longer be available. A person is checking, and will "
            "refund you if it is not. %(news)s"
        ),
    ),
    Situation.BARRED: (
        Turn.WAIT,
        _(
            "Your payment is in, but the registry, which keeps the record of all names with this ending, "
            "does not let this one move at present. A person is checking, and will refund you if that "
            "cannot be mended. %(news)s"
        ),
    ),
    Situation.PAUSED: (
        Turn.WAIT,
        _("The seller has paused all transfers for now. Your order stands, and goes on when the pause ends."),
    ),
    Situation.CLEARING: (
        Turn.WAIT,
        _(
            "Your payment is in. A bank can take an ACH transfer back for five banking days, so the name is "
            "kept for you and its transfer goes on after %(until)s."
        ),
    ),
    Situation.AT_THE_GATE: (Turn.WAIT, _("We are getting the transfer ready. You need do nothing yet.")),
    Situation.TO_CHOOSE: (
        Turn.CHOOSE_DESTINATION,
        _("Tell us at which registrar you want to keep the name."),
    ),
    Situation.LOCKED: (
        Turn.CHOOSE_DESTINATION,
        _(
            "A transfer lock keeps the name from moving to %(there)s yet. It goes on when the lock ends, "
            "or you can choose again now."
        ),
    ),
    Situation.PREPARING: (
        Turn.WAIT,
        _("We are preparing the transfer, and will e-mail you when it is your turn."),
    ),
    Situation.BY_HAND: (Turn.WAIT, _("The seller is preparing the transfer by hand. %(news)s")),
    Situation.CODE_READY: (
        Turn.GET_CODE,
        _("Your transfer code is ready. Show it, then use it at %(there)s."),
    ),
    Situation.CODE_SHOWN: (Turn.USE_CODE, _("Order a transfer of the name at %(there)s, using your code.")),
    Situation.MOVING: (
        Turn.USE_CODE,
        _("The transfer to %(there)s is under way. It can take up to five days."),
    ),
    Situation.PUSHED: (Turn.ACCEPT_PUSH, _("Sign in at %(there)s and accept the name.")),
    Situation.CLAIMED: (Turn.WAIT, _("Thank you. We are checking that the name has arrived.")),
    Situation.STOPPED: (
        Turn.WAIT,
        _("The transfer was stopped for a check. We will e-mail you when it goes on."),
    ),
    Situation.COMPLETE: (Turn.NOTHING, _("The name is in your registrar account.")),
    Situation.CLOSED_WITH_MONEY: (
        Turn.WAIT,
        _(
            "This order is closed, and the name is not reserved for you. We have money of yours, and a "
            "person will settle that with you. %(news)s"
        ),
    ),
    Situation.REFUNDED: (
        Turn.NOTHING,
        _("The money has gone back to you, and the name will not be transferred."),
    ),
    Situation.CHARGED_BACK: (
        Turn.NOTHING,
        _("Your bank has taken the payment back for you, and the name will not be transferred."),
    ),
    Situation.CLOSED: (Turn.NOTHING, _("This order is closed, and the name will not be transferred.")),
    Situation.CANCELLED: (
        Turn.NOTHING,
        _("This order is cancelled, and the name is no longer reserved for you."),
    ),
    Situation.OFF_SALE: (
        Turn.NOTHING,
        _("The name was taken off sale before you paid, so this order is cancelled. Nothing was charged."),
    ),
    Situation.EXPIRED: (
        Turn.NOTHING,
        _("This order was not paid in time. If the name is free, order it again."),
    ),
}
