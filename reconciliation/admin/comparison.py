"""The sealed order beside Stripe's record of one payment."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.conf import settings
from django.utils.translation import gettext as _

from core.money import Money
from orders.models import Order
from payments.balance import PaymentBalance
from payments.models import Payment, WireEntry
from payments.wire.provider import REVERSED, SENT_BY_HAND
from reconciliation.admin.dossier import Dossier
from reconciliation.wording import say_status


@dataclass(frozen=True)
class Row:
    label: str
    sealed: str
    # None until Stripe has been asked.
    stripe: str | None

    @property
    def differs(self) -> bool:
        return bool(self.sealed) and self.stripe is not None and self.sealed != self.stripe


@dataclass(frozen=True)
class Comparison:
    balance: PaymentBalance
    rows: list[Row]
    # The page is this payment's own, or that of a case about it.
    is_the_subject: bool

    @property
    def summary(self) -> str:
        return status_of(self.balance.payment)

    @property
    def is_routine(self) -> bool:
        """An instalment that was paid, with nothing more to tell."""
        balance, payment = self.balance, self.balance.payment
        news = balance.refunds, balance.disputes, balance.intents, payment.fraud_warnings, payment.review_id
        has_news = any(news) or any(row.differs for row in self.rows)
        return _is_instalment(payment) and not (self.is_the_subject or has_news)

    @property
    def wire_entries(self) -> list[WireEntry]:
        return list(
            WireEntry.objects.filter(payment_id=self.balance.payment.payment_id).select_related("recorded_by")
        )

    @property
    def refunds_by_hand(self) -> list[str]:
        return [refund.id for refund in self.balance.refunds if refund.id.startswith(SENT_BY_HAND)]

    @property
    def dashboard_url(self) -> str:
        mode = "" if settings.LIVE else "test/"
        return f"https://dashboard.stripe.com/{mode}payments/{self.balance.payment.payment_id}"


def status_of(payment: Payment) -> str:
    if payment.stripe_status == REVERSED:
        return _("Recorded by mistake")
    if _is_instalment(payment):
        first, last = payment.instalment, payment.last_instalment
        return f"Instalment {first}" if first == last else f"Instalments {first} to {last}"
    return _("The purchase") if payment.accepted else _("Kept") if payment.kept else _("Not a purchase")


def compare(dossier: Dossier) -> list[Comparison]:
    return [
        Comparison(balance, list(_rows(dossier, balance)), balance.payment.payment_id == dossier.payment_id)
        for balance in dossier.balances
    ]


def _is_instalment(payment: Payment) -> bool:
    return payment.accepted and payment.order is not None and payment.order.is_lease


def _rows(dossier: Dossier, balance: PaymentBalance) -> Iterator[Row]:
    order, payment = dossier.order, balance.payment
    is_read, metadata = payment.read_at is not None, _metadata_on_session(dossier, payment)
    price, nothing = (str(payment.price) if order else ""), _("none")
    yield Row(_("Amount"), price, str(payment.amount))
    yield Row(_("Currency"), order.currency if order else "", payment.currency)
    yield Row(_("Name"), order.domain_name if order else "", payment.domain_name or nothing)
    named = metadata.get("order", payment.metadata_order if is_read else None)
    yield Row(_("Order number"), order.number if order else "", nothing if named == "" else named)
    if payment.session_id != payment.payment_id:  # The shop's own intents have no session.
        yield Row(_("Checkout Session"), _sealed_session(order, payment), payment.session_id or nothing)
    if payment.attempt_id and metadata.get("attempt", payment.attempt_id) != payment.attempt_id:
        yield Row(_("Attempt"), payment.attempt_id, metadata["attempt"] or nothing)
    yield Row(
        _("Status"), "succeeded" if order else "", say_status(payment.reported_status) if is_read else None
    )
    yield Row(_("Received"), price, str(payment.received) if is_read else None)
    for label, minor in ((_("Refunded"), balance.refunded), (_("Charged back"), balance.charged_back)):
        if minor:
            yield Row(label, nothing if order else "", str(Money(minor, payment.currency)))


def _metadata_on_session(dossier: Dossier, payment: Payment) -> dict[str, str]:
    """The recorder notes the session's metadata in the timeline when it objects to a payment."""
    about_it = (entry.evidence for entry in dossier.timeline if entry.subject == payment.payment_id)
    return next((evidence["mark"] for evidence in about_it if "mark" in evidence), {})


def _sealed_session(order: Order | None, payment: Payment) -> str:
    if order is None:
        return ""
    sessions = [attempt.session_id for attempt in order.attempts.all() if attempt.session_id]
    return payment.session_id if payment.session_id in sessions else ", ".join(sessions) or _("none yet")
