from collections.abc import Iterator
from uuid import uuid4

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db.models import Q

from core.locks import unless_locked
from core.outbox.models import Job
from orders.mail import FOR_SELLER
from orders.models import Billing, CaseNote, Mail, Order, Particulars, PrivateLink, ReviewCase
from orders.privacy.declaring import (
    Need,
    Person,
    PersonalData,
    Purpose,
    Rows,
    blank,
    by_account,
    by_address,
    by_mention,
    by_order,
)


def needs_of(order: Order) -> Iterator[Need]:
    if order.holds_name and not order.fulfilled_at:
        yield Need(order, Purpose.UNFINISHED_SALE)
    if order.cases.open().exists():
        yield Need(order, Purpose.OPEN_CASE)


def _close_accounts(accounts: Rows) -> int:
    """The row stays, since sealed orders refer to it. A new password ends its sessions."""
    named = list(accounts.exclude(email=""))
    for account in named:
        account.groups.clear()
        account.user_permissions.clear()
        User.objects.filter(pk=account.pk).update(
            username=f"erased-{uuid4().hex}",
            email="",
            first_name="",
            last_name="",
            password=make_password(None),
            last_login=None,
            is_active=False,
            is_superuser=False,
        )
    return len(named)


def _closed_cases(person: Person) -> Q:
    about_them = by_order()(person) | Q(order=None) & by_mention("evidence__error")(person)
    return about_them & Q(resolved_at__isnull=False)


def _jobs(person: Person) -> Q:
    about_them = by_order("order_id")(person) | Q(order_id=None) & by_mention("last_error")(person)
    return about_them & (~Q(last_error="") | Q(args__has_key="details"))


def _blank_jobs(jobs: Rows) -> int:
    """A job is locked before its order, so waiting for one here could deadlock."""
    free = list(unless_locked(jobs).values_list("pk", flat=True))
    return blank("args", "last_error")(Job.objects.filter(pk__in=free))


PERSONAL_DATA = (
    PersonalData(
        "orders",
        Order,
        by_order("pk"),
        erase=None,
        download=(
            "number",
            "created_at",
            "domain_name",
            "amount_minor",
            "currency",
            "discount_code",
            "state",
            "language",
            "buyer_email",
            "buyer_ip",
            "terms__text",
        ),
    ),
    PersonalData("e-mail addresses on orders", Order, by_order("pk"), blank("buyer_email"), is_record=True),
    PersonalData(
        "names and addresses on orders",
        Billing,
        by_order(),
        blank(*Billing.PERSONAL),
        download=("order__number", "country", *Billing.PERSONAL),
        is_record=True,
    ),
    PersonalData("IP addresses on orders", Order, by_order("pk"), blank("buyer_ip")),
    PersonalData("particulars of timeline entries", Particulars, by_order(), blank("note", "evidence")),
    PersonalData(
        "mail",
        Mail,
        lambda person: by_order()(person) & ~Q(milestone__in=FOR_SELLER),
        blank("recipient", "details"),
        download=("order__number", "sent_at", "recipient", "subject"),
    ),
    PersonalData(
        "reported problems",
        ReviewCase,
        lambda person: by_order()(person) & Q(evidence__has_key="buyer_says"),
        erase=None,
        download=("order__number", "opened_at", "evidence__buyer_says"),
    ),
    PersonalData(
        "texts in closed cases",
        ReviewCase,
        _closed_cases,
        blank("evidence", "resolution_note", despite="resolution_is_final"),
    ),
    PersonalData("notes on cases", CaseNote, by_order("case__order"), blank("text", despite="append_only")),
    PersonalData("texts in background tasks", Job, _jobs, _blank_jobs),
    PersonalData(
        "private links",
        PrivateLink,
        by_address("lead_email"),
        blank("lead_email"),
        download=("domain__name", "lead_email", "price_minor", "currency", "created_at", "expires_at"),
        expires_from="expires_at",
    ),
    PersonalData(
        "accounts", User, by_account("pk"), _close_accounts, download=("email", "date_joined", "last_login")
    ),
)
