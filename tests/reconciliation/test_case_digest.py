from datetime import timedelta

from django.contrib.auth.models import Permission, User
from django.core.mail.backends.base import BaseEmailBackend
from django.utils import timezone

from orders.cases import close_cases, open_case
from orders.models import ReviewCase
from orders.people import user_for
from orders.reasons import Reason, Resolution
from reconciliation.staff_mail import recipients, send_case_digest


def digests(shop):
    return [message for message in shop.inbox() if "review queue:" in message.subject]


def counts(shop):
    return [message.subject.partition("queue: ")[2] for message in digests(shop)]


def notice(subject, hours=24):
    return open_case(Reason.AUDIT, subject, evidence={}, due_at=timezone.now() + timedelta(hours=hours))


def test_staff_are_told_of_a_new_case_once_with_a_link(shop, with_beat):
    case = shop.paid_order(amount=100).cases.get()
    with_beat(step=timedelta(minutes=10), minutes=30)
    (digest,) = digests(shop)
    assert "Paid another amount: harbor.example, €1.00" in digest.body
    assert f"/admin/orders/reviewcase/{case.pk}/" in digest.body


def test_a_flood_of_cases_makes_one_short_mail(shop):
    for number in range(50):
        notice(f"<case & {number}>")
    send_case_digest()
    send_case_digest()
    (digest,) = digests(shop)
    assert (counts(shop), digest.body.count("<case & ")) == (["50 new, 0 overdue"], 20)


def test_overdue_cases_are_chased_when_they_fall_due_and_then_together_once_a_day(shop):
    notice("first", hours=1)
    notice("second", hours=5)
    for _ in range(16):
        send_case_digest()
        shop.clock.shift(timedelta(hours=2))
    assert counts(shop) == ["2 new, 0 overdue", "0 new, 1 overdue", "0 new, 2 overdue", "0 new, 2 overdue"]


def test_a_case_that_is_already_closed_is_not_announced(shop):
    notice("brief")
    close_cases(Reason.AUDIT, "brief", Resolution.RULE_HOLDS)
    send_case_digest()
    assert digests(shop) == []


def test_a_case_counts_as_announced_only_once_the_mail_server_has_the_message(shop, settings, with_beat):
    notice("patient")
    working, settings.EMAIL_BACKEND = (
        settings.EMAIL_BACKEND,
        "tests.reconciliation.test_case_digest.DownServer",
    )
    with_beat(hours=1)
    assert ReviewCase.objects.get().announced_at is None

    settings.EMAIL_BACKEND = working
    with_beat(minutes=30)
    assert counts(shop) == ["1 new, 0 overdue"]


class DownServer(BaseEmailBackend):
    def send_messages(self, email_messages):
        raise ConnectionRefusedError


def test_mail_goes_to_the_shop_and_to_active_staff_who_may_see_cases(shop):
    def person(name, *, may_see=True, **flags):
        user = user_for(f"{name}@example.com")
        User.objects.filter(pk=user.pk).update(**{"is_staff": True, **flags})
        if may_see:
            user.user_permissions.add(Permission.objects.get(codename="view_reviewcase"))

    person("support")
    person("owner", may_see=False, is_superuser=True)
    person("editor", may_see=False)
    person("left", is_active=False)
    person("buyer", is_staff=False)
    assert recipients() == ["owner@example.com", "shop@example.com", "support@example.com"]


def test_digests_that_are_refused_make_one_case_until_one_goes_out(shop, smtp, with_beat):
    notice("patient")
    smtp.refuse("RCPT", "550 5.1.1 No such mailbox")
    with_beat(hours=1)
    assert ReviewCase.objects.filter(reason__in=["mail_refused", "job_failed"]).count() == 1
    smtp.refusals.clear()
    with_beat(step=timedelta(minutes=11), minutes=11)
    assert "mail_refused" not in shop.reasons()
    assert ReviewCase.objects.get(subject="patient").announced_at
