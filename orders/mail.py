"""E-mail about an order. A crash just after sending can repeat a message, with the same Message-ID."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import StrEnum
from urllib.parse import urlsplit
from uuid import uuid4

from django.conf import settings
from django.core.mail import EmailMessage
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.translation import gettext

from core import smtp
from orders.cases import close_cases, open_case
from orders.messages import stored
from orders.models import Order
from orders.reasons import Reason, Resolution
from orders.signals import milestone_reached
from seller.settings import shop_settings


class Milestone(StrEnum):
    """Each has a template in `mail/`, whose first line is the subject."""

    RESERVED = "reserved"
    PAYMENT_REMINDER = "payment_reminder"
    PROCESSING = "processing"
    PAYMENT_FAILED = "payment_failed"
    PAYMENT_CONFIRMED = "payment_confirmed"
    UNDER_REVIEW = "under_review"
    EXTRA_PAYMENT = "extra_payment"
    DISPUTED = "disputed"
    DISPUTE_ENDED = "dispute_ended"
    CHARGED_BACK = "charged_back"
    KEPT = "kept"
    REFUNDED = "refunded"
    REFUND_FAILED = "refund_failed"
    CANCELLED = "cancelled"
    EXPIRED = "expired"
    CHOOSE_DESTINATION = "choose_destination"
    DESTINATION_CHANGED = "destination_changed"
    CODE_READY = "code_ready"
    PUSH_SENT = "push_sent"
    REMINDER = "reminder"
    WITHDRAWN = "withdrawn"
    COMPLETE = "complete"
    SALE = "sale"
    BANK_ORDER = "bank_order"
    INSTALMENT_PAID = "instalment_paid"
    INSTALMENT_OVERDUE = "instalment_overdue"
    CARD_SAVED = "card_saved"
    NAMESERVERS = "nameservers"
    LEASE_ENDED = "lease_ended"
    # A lease has begun, or has ended early.
    LEASE_NEWS = "lease_news"
    # Says only where things stand. It also takes the place of news of money that has been overtaken.
    UPDATE = "update"


FOR_SELLER = (Milestone.SALE, Milestone.BANK_ORDER, Milestone.LEASE_NEWS)


def notify(order: Order, milestone: Milestone, *, key: str = "", **details: object) -> None:
    """Have one message sent for this cause, once the transaction commits. `key` is as in `resume`."""
    cause = f"{order.number}:{milestone}:{key or uuid4()}"
    milestone_reached.send(Order, order=order, milestone=milestone, details=stored(details), cause=cause)


def send(
    template: str,
    context: Mapping[str, object],
    to: list[str],
    cause: str,
    reply_to: str = "",
    language: str = settings.LANGUAGE_CODE,
    files: Sequence[tuple[str, bytes, str]] = (),
) -> str:
    """Send a template whose first line is the subject. Call it from a job.

    It gives the subject in English, for the records that staff read.
    """
    shop = shop_settings()
    context = {"shop_name": shop.name, "shop_email": shop.email, "site_url": settings.SITE_URL, **context}
    subject, body = _written(template, context, language)
    headers = {
        "Message-ID": message_id(cause),
        "Auto-Submitted": "auto-generated",
        "Content-Language": language,
    }
    recorded = subject if language == settings.LANGUAGE_CODE else _written(template, context)[0]
    replies = [reply_to or shop.email]
    smtp.deliver(
        EmailMessage(subject, body, shop.sender, to, reply_to=replies, headers=headers, attachments=files)
    )
    return recorded


@contextmanager
def writing_in(language: str) -> Iterator[None]:
    """Mail cannot know its reader's time zone, so it has the shop's."""
    with translation.override(language), timezone.override(shop_settings().zone):
        yield


def _written(
    template: str, context: Mapping[str, object], language: str = settings.LANGUAGE_CODE
) -> tuple[str, str]:
    with writing_in(language):
        subject, _, body = render_to_string(template, context).strip().partition("\n")
        warning = gettext("TEST MODE: no real money or name changes hands.")
    body = body.strip() + "\n"
    return (subject, body) if settings.LIVE else (f"[TEST] {subject}", f"{warning}\n\n{body}")


@contextmanager
def one_case_if_refused(subject: str, unless: tuple[type[Exception], ...] = ()) -> Iterator[None]:
    """For mail that is never sent again, so that no failed job would tell staff."""
    try:
        yield
    except unless:
        raise
    except (smtp.MailRefused, smtp.LoginRefused) as refusal:
        open_case(Reason.MAIL_REFUSED, subject, evidence={"error": str(refusal)})
        raise
    close_cases(Reason.MAIL_REFUSED, subject, Resolution.MAIL_ACCEPTED)


def message_id(cause: str) -> str:
    return f"<{hashlib.sha256(cause.encode()).hexdigest()[:32]}@{urlsplit(settings.SITE_URL).hostname}>"
