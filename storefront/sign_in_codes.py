"""Codes that cannot flood a mailbox, and that a stranger cannot use up.

An ordinary code is short, so it works only in the browser that asked, and for three tries. Once a mailbox
has had its share of those, its owner gets a shared code: that works in any browser, whoever asked for it,
and is too long to guess, so wrong tries need not end it.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.crypto import get_random_string

from core.languages.active import active_language
from core.locks import lock_subject
from core.outbox.errors import Outage
from core.smtp import MailRefused, RecipientRefused
from core.submissions.seen import digest
from orders import mail
from orders.limits import hits
from orders.limits.models import Limit
from orders.people import mailbox_of, user_for
from storefront.models import SignInCode

LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
LIFETIME, TRIES = timedelta(minutes=10), 3
MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)
ORDINARY_CODES = {MINUTE: 2, HOUR: 9}
# A stranger can make up aliases without end, so those that never signed in share this many in a LIFETIME.
SHARED_CODES = 3


@dataclass(frozen=True)
class Asker:
    address: str
    browser: str


def send(asker: Asker, network: str) -> bool:
    """Say whether an ordinary code went out. Whether a shared one did would tell who is a customer."""
    mailbox, now = mailbox_of(asker.address), timezone.now()
    SignInCode.objects.filter(sent_at__lt=now - HOUR).delete()
    with transaction.atomic():
        lock_subject(f"sign-in:{mailbox}")
        sent = SignInCode.objects.filter(mailbox=mailbox)
        ordinary = all(
            sent.exclude(browser="").filter(sent_at__gt=now - period).count() < most
            for period, most in ORDINARY_CODES.items()
        )
        if not ordinary:
            hits.note(Limit.SIGN_IN_CODES, mailbox)
            if not _needs_shared_code(asker.address, network, now):
                return False
        code = "-".join(get_random_string(4, LETTERS) for _ in range(2 if ordinary else 4))
        row = user_for(asker.address).sign_in_codes.create(
            mailbox=mailbox,
            digest=_digest_of(code),
            browser=asker.browser if ordinary else "",
            network=network,
            sent_at=now,
            # Whoever asks just before the next shared code is due still has a whole LIFETIME.
            expires_at=now + LIFETIME * (1 if ordinary else 2),
        )
    try:
        # Sent at once: somebody is waiting for it, and the outbox must not hold a code.
        with mail.one_case_if_refused("sign-in codes", unless=(RecipientRefused,)):
            context = {"code": code, "shared": not ordinary}
            mail.send(
                "mail/login_code.txt", context, [asker.address], str(uuid4()), language=active_language()
            )
    except (Outage, MailRefused):
        row.delete()
        raise
    return ordinary


def _needs_shared_code(address: str, network: str, now: datetime) -> bool:
    mailbox = mailbox_of(address)
    fresh = SignInCode.objects.filter(mailbox=mailbox, browser="", expires_at__gt=now + LIFETIME)
    if fresh.filter(user__username=address).exists():
        return False
    known = User.objects.filter(username=address).exclude(last_login=None, is_staff=False, api_tokens=None)
    if address == mailbox or known.exists():
        return True
    return fresh.count() < SHARED_CODES and not fresh.filter(network=network).exists()


@transaction.atomic
def redeem(asker: Asker, typed: str) -> User | None:
    """Give the user if the code is right, and end it with the others that this browser could have used."""
    lock_subject(f"sign-in:{mailbox_of(asker.address)}")
    codes, guess = _usable(asker), _digest_of(typed)
    if right := codes.filter(digest=guess).first():
        codes.update(expires_at=right.sent_at)
        return right.user
    for code in codes.filter(browser=asker.browser).exclude(wrong_guesses__contains=[guess]):
        code.wrong_guesses.append(guess)
        code.save(update_fields=["wrong_guesses"])
    return None


def has_ordinary_code(asker: Asker) -> bool:
    return _usable(asker).filter(browser=asker.browser).exists()


def _usable(asker: Asker) -> QuerySet[SignInCode]:
    live = SignInCode.objects.filter(user__username=asker.address, expires_at__gt=timezone.now())
    return live.filter(Q(browser="") | Q(browser=asker.browser, wrong_guesses__len__lt=TRIES))


def _digest_of(code: str) -> str:
    return digest("".join(filter(str.isalnum, code.upper())))
