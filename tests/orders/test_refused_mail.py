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


def ask_for_code(client):
    return words(client.post("/accounts/login/", {"email": BUYER}, follow=True))


def test_a_visitor_whose_address_does_not_exist_is_asked_to_check_it(shop, client, smtp):
    smtp.refuse("RCPT", FINAL)
    assert "will not send to this address" in ask_for_code(client)
    assert (SignInCode.objects.exists(), shop.reasons()) == (False, [])


@pytest.mark.parametrize(
    ("command", "reply"),
    [
        ("MAIL", "550 Sender not verified"),
        ("MAIL", "530 5.7.0 Sign in first"),
        ("RCPT", "554 5.7.1 Relay access denied"),
        ("RCPT", "553 5.1.8 Sender domain not found"),
        ("DATA", "554 Looks like spam"),
    ],
)
def test_sign_in_codes_that_are_refused_make_one_case_until_one_goes_out(shop, client, smtp, command, reply):
    smtp.refuse(command, reply)
    for _ in range(3):
        assert "The seller has been told" in ask_for_code(client)
    assert reply in ReviewCase.objects.get(reason="mail_refused").evidence["error"]
    smtp.refusals.clear()
    ask_for_code(client)
    assert (len(smtp.messages), shop.reasons()) == (1, [])
