"""All that a buyer is told of an order, for page, list, receipt, mail and API. It names no fraud signal."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto

from django.db.models import Exists, Prefetch, QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from core.languages.dates import day_in_words, moment_in_words
from core.money import Money
from fulfillment.buyer_status.situations import Situation, situation_of
from fulfillment.models import Transfer
from orders.models import Order, PaymentMethod, ReviewCase, Shop
from orders.reasons import Reason
from orders.states import PaymentStatus, TransferStatus
from payments.balance import PaymentBalance
from payments.bank.instructions import Instructions, instructions_for
from payments.leases.position import Position
from payments.models import Attempt
from payments.schedule import reversible_until
from payments.statement import Line, statement_of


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

# Beside a bank transfer, "transfer" alone could be read as the money's.
_OF_THE_NAME: dict[TransferStatus, StrOrPromise] = {
    TransferStatus.NOT_STARTED: _("Domain transfer not started"),
    TransferStatus.IN_PROGRESS: _("Domain transfer in progress"),
    TransferStatus.COMPLETE: _("Domain transfer complete"),
    TransferStatus.WITHDRAWN: _("Domain transfer withdrawn"),
}


@dataclass(frozen=True)
class Progress:
    payment: PaymentStatus
    transfer: TransferStatus
    situation: Situation
    turn: Turn
    next_step: str
    # Those that `next_step` may name.
    moments: list[datetime]
    lines: list[Line]
    # When money first arrived. From then on there is a receipt, whatever became of the order.
    received_at: datetime | None
    # While the buyer is to pay by bank.
    instructions: Instructions | None
    by_bank: bool

    @property
    def payment_shown(self) -> PaymentStatus:
        """The part of a short transfer is no payment yet, but its buyer must not read "Not paid"."""
        is_short = self.instructions and self.instructions.received.minor
        return PaymentStatus.PARTLY_PAID if is_short else self.payment

    @property
    def transfer_label(self) -> str:
        return str(_OF_THE_NAME[self.transfer] if self.by_bank else self.transfer.label)


def with_progress(orders: QuerySet[Order]) -> QuerySet[Order]:
    """Load what `progress_of` reads, in the same few queries for any number of orders."""
    loaded = orders.select_related("domain", "transfer").prefetch_related(
        Prefetch("attempts", Attempt.objects.defer("params")),
        Prefetch("cases", ReviewCase.objects.open()),
        "payments__refunds",
        "payments__disputes",
        "payments__refund_intents",
    )
    return loaded.annotate(releases_paused=Exists(Shop.objects.filter(releases_paused=True)))


def progress_of(order: Order) -> Progress:
    if not hasattr(order, "releases_paused"):
        order = with_progress(Order.objects.all()).get(pk=order.pk)
    balances, cases = (
        [PaymentBalance.of(payment) for payment in order.payments.all()],
        list(order.cases.all()),
    )
    situation = situation_of(order, balances, cases, paused=vars(order)["releases_paused"])
    turn, words = WORDS[situation]
    transfer: Transfer | None = getattr(order, "transfer", None)
    due = _news_due(cases) if "%(news)s" in str(words) else None
    until = (
        order.reserved_until if turn == Turn.PAY else reversible_until(order.payments.all(), timezone.now())
    )
    step = str(words) % {
        "until": moment_in_words(until) if until else "",
        "there": transfer and transfer.destination_label,
        "news": _news_by(due),
        **(_about_instalment(Position(order)) if turn == Turn.LEASE else {}),
    }
    notes = (note for balance in balances for note in _about_money(balance, order, cases))
    instructions = instructions_for(order)
    return Progress(
        PaymentStatus(order.payment_status),
        _transfer_status(order),
        situation,
        turn,
        " ".join([step, *_about_the_bank(order, instructions), *notes]),
        [moment for moment in (until, due) if moment],
        statement_of(order, balances),
        min((balance.payment.recorded_at for balance in balances if balance.received), default=None),
        instructions,
        order.payment_method != PaymentMethod.CARD,
    )


def _about_instalment(position: Position) -> dict[str, object]:
    due, mandate = position.owed[0], position.mandate
    day = max(position.charge_at, timezone.now()) if position.charge_at else due.due_at
    return {"instalment": due.amount, "day": day_in_words(day), "card": mandate and mandate.last4}


def _transfer_status(order: Order) -> TransferStatus:
    """The gate is shut from the moment that the sale is off, although a job has yet to take the name back."""
    status, is_off = TransferStatus(order.transfer_status), order.money_returned or order.closed_as
    return TransferStatus.WITHDRAWN if is_off and status == TransferStatus.IN_PROGRESS else status


def _about_the_bank(order: Order, instructions: Instructions | None) -> Iterator[str]:
    if instructions and instructions.received.minor:
        text = gettext("So far %(received)s has arrived, and %(remaining)s remains to pay.")
        yield text % {"received": instructions.received, "remaining": instructions.amount}
    if order.payment_method != PaymentMethod.CARD and order.closed_as and not order.payments.all():
        yield gettext(
            "Send no money for this order. If you already have, a person will settle that with you."
        )


def _about_money(balance: PaymentBalance, order: Order, cases: list[ReviewCase]) -> Iterator[str]:
    """What the situation leaves unsaid about one payment."""
    payment, subjects = balance.payment, {case.subject for case in cases}
    for dispute in balance.disputes:
        if dispute.is_open:
            yield gettext("Your bank has disputed a payment of %s, and has yet to decide.") % dispute.amount
    for waiting in (each for each in balance.refunds if each.needs_bank_details):
        text = gettext("Stripe has e-mailed you for your bank details, which it needs to send you %s.")
        yield text % waiting.amount
    for refund, owed in balance.refunds_owed.items():
        if str(refund.id) in subjects and not (balance.on_its_way_back or balance.is_returned):
            yield gettext("A refund of %s did not go through. A person will get in touch about it.") % owed
    if balance.is_undecided and order.first_paid_at and not balance.on_its_way_back:
        yield gettext("We hold another %s of yours, which a person will settle with you.") % balance.held
    if balance.owes_excess and not order.closed_as:
        yield (
            gettext("You paid %s more than the price, which a person will settle with you.") % balance.excess
        )
    if payment.kept and balance.held.minor:
        text = gettext(
            "The seller says that your %s was settled with you in another way. If not, get in touch."
        )
        yield text % balance.held
    if payment.accepted and balance.charged_back and (order.fulfilled_at or not balance.is_returned):
        yield gettext("Your bank has taken %s back for you.") % Money(balance.charged_back, payment.currency)


def _news_due(cases: list[ReviewCase]) -> datetime | None:
    awaited = (Reason.RELEASE_APPROVAL, Reason.MANUAL_TRANSFER)
    return max((case.due_at for case in cases if case.blocking or case.reason in awaited), default=None)


def _news_by(due: datetime | None) -> str:
    if due and due > timezone.now():
        return gettext("Expect news by %s.") % moment_in_words(due)
    return gettext("We will e-mail you with news.")
