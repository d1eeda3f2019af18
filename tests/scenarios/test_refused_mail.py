import pytest

from orders.models import ReviewCase
from orders.resolution import retry_job
from storefront.models import SignInCode
from tests.storefront.visitors import BUYER, words

FINAL = "550 5.1.1 <b>No</b> such mailbox"


@pytest.mark.parametrize(
    ("command", "what"),
    [
        ("MAIL", "mail from DomainSeal <shop@example.com>"),
        ("RCPT", f"mail to {BUYER}"),
        ("DATA", "the message"),
    ],
)
def test_a_permanent_refusal_is_final_and_staff_read_it_and_can_send_again(shop, smtp, command, what):
    smtp.refuse(command, FINAL)
    order = shop.order()
    shop.wait(minutes=20)
    assert smtp.attempts == 1
    case = ReviewCase.objects.open().get(order=order, reason="job_failed")
    assert case.evidence["error"] == f"The mail server refused {what}: {FINAL}"
    assert (case.blocking, shop.milestones(order)) == (False, [])

    smtp.refusals.clear()
    retry_job(shop.page_of(case))
    shop.drain()
    assert shop.milestones(order) == ["reserved"]


@pytest.mark.parametrize(
    ("command", "reply"),
    [("RCPT", "450 4.2.0 Greylisted"), ("DATA", "451 4.3.0 Later"), ("MAIL", "530 5.7.0 Sign in first")],
)
def test_a_refusal_that_may_pass_is_tried_again(shop, smtp, command, reply):
    smtp.refuse(command, reply)
    order = shop.order()
    shop.wait(minutes=1)
    smtp.refusals.clear()
    shop.wait(minutes=2)
    assert (shop.milestones(order), shop.reasons()) == (["reserved"], [])


def test_the_servers_words_are_kept_short_and_without_our_password(shop, smtp, settings):
    settings.EMAIL_HOST_PASSWORD = "hunter2"
    smtp.refuse("DATA", "554 hunter2 is \0wrong. " + "Very. " * 100)
    shop.order()
    shop.drain()
    error = ReviewCase.objects.get().evidence["error"]
    assert "554 [hidden] is wrong." in error and len(error) < 400


@pytest.mark.parametrize(
    ("command", "told"), [("RCPT", "will not send to this address"), ("MAIL", "Please contact the seller")]
)
def test_somebody_whose_sign_in_code_is_refused_is_not_told_to_try_again(db, client, smtp, command, told):
    smtp.refuse(command)
    page = words(client.post("/accounts/login/", {"email": BUYER}))
    assert told in page and "try again" not in page
    assert not SignInCode.objects.exists()
