import pytest
from django.test import Client

from fulfillment.actions import staff
from orders.models import ReviewCase, Shop
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments import decisions
from payments.collecting import checkout
from payments.models import Payment
from payments.recording.recorder import Origin
from payments.recording.sync import sync_payment
from tests.storefront.visitors import page_of, poll_address, signed_in, words
from tests.support.forms import form_on
from tests.support.shop import NAME, PRICE

PARTS = ["", "return/", "pay/", "cancel/", "destination/", "code/", "received/", "problem/", "receipt/"]


@pytest.fixture
def ready(shop):
    """An order whose code waits to be shown."""
    order = shop.paid_order()
    shop.send_to(order)
    return order


def act(client, order, action, **form):
    return client.post(f"{page_of(order)}{action}/", form, follow=True)


def test_a_buyer_who_closed_the_tab_finds_both_facts_in_the_list(shop, buyer):
    order = shop.paid_order()
    page = words(buyer.get("/orders/"))
    assert order.number in page
    assert "Payment confirmedTransfer in progress Tell us at which registrar" in page


def test_neither_fact_is_claimed_before_it_is_true(shop, buyer):
    order = shop.order()
    for address in ["/orders/", page_of(order)]:
        page = words(buyer.get(address))
        assert "Not paidTransfer not started" in page
        assert "Payment confirmed" not in page and "Transfer complete" not in page


def test_another_user_finds_nothing_even_if_staff(shop, ready):
    stranger = signed_in(shop.staff().email)
    for part in PARTS:
        address = page_of(ready) + part
        assert (stranger.get(address).status_code, stranger.post(address).status_code) == (404, 404)
    assert ready.number not in stranger.get("/orders/").text
    assert shop.fresh(ready).transfer.exposed_at is None


def test_a_transfer_by_code_goes_from_the_page_to_its_proof(shop, registry, buyer):
    order = shop.paid_order()
    act(buyer, order, "destination", registrar="porkbun")
    shop.drain()
    page = words(act(buyer, order, "code"))
    assert registry[NAME].code in page
    assert "Sign in at porkbun.com" in page and "DS record" in page

    registry.transfer(NAME, registry[NAME].code, "porkbun")
    shop.drain()
    page = words(buyer.get(page_of(order)))
    assert "Payment confirmedTransfer complete" in page
    assert "The registry's public record shows" in page


def test_the_code_is_only_ever_in_the_answer_to_its_post(shop, registry, buyer, ready, caplog):
    code = registry[NAME].code
    assert code not in words(buyer.get(page_of(ready) + "code/", follow=True))
    assert shop.fresh(ready).transfer.exposed_at is None

    shown = buyer.post(page_of(ready) + "code/")
    assert code in words(shown)
    assert "no-store" in shown["Cache-Control"]
    elsewhere = [words(buyer.get(page_of(ready))), caplog.text, buyer.cookies, dict(buyer.session)]
    assert code not in str([*elsewhere, shown.headers])


def test_the_code_is_refused_after_a_fraud_warning_without_saying_why(shop, stripe, registry, buyer, ready):
    stripe.warn_of_fraud(shop.purchase(ready).payment_id)
    page = words(act(buyer, ready, "code"))
    assert "The code cannot be shown at the moment" in page and "A person is checking" in page
    assert registry[NAME].code not in page
    assert not any(word in page.lower() for word in ["fraud", "warning", "radar"])


def test_a_push_asks_for_the_account_and_keeps_what_was_chosen(shop, registry, buyer):
    shop.list(registrar="dnsimple")
    order = shop.paid_order()
    refused = act(buyer, order, "destination", registrar="dnsimple")
    assert "we need your account there" in words(refused)
    assert "selected>DNSimple" in refused.text

    act(buyer, order, "destination", registrar="dnsimple", recipient="buyer-account")
    shop.drain()
    assert "The name was sent to the account buyer-account" in words(buyer.get(page_of(order)))
    assert registry.books(NAME).pushes == ["buyer-account"]


def test_another_registrar_is_named_in_the_buyers_words_and_stays_text(shop, buyer):
    order = shop.paid_order()
    assert "Say which registrar" in words(act(buyer, order, "destination", registrar="other"))
    act(buyer, order, "destination", registrar="other", other="<b>Corner Names</b>")
    shop.drain()
    page = buyer.get(page_of(order)).text
    assert "Sign in at &lt;b&gt;Corner Names" in page and "<b>" not in page


def test_the_page_says_when_the_registry_contradicts_the_buyer(shop, buyer, ready):
    act(buyer, ready, "code")
    assert "We are checking that the name has arrived" in words(act(buyer, ready, "received"))
    shop.drain()
    page = words(buyer.get(page_of(ready)))
    assert "it has not moved yet" in page and "Transfer in progress" in page


def test_a_reported_problem_reaches_staff(buyer, ready):
    assert "This field is required" in words(act(buyer, ready, "problem", problem=" "))
    assert "The seller has your report" in words(act(buyer, ready, "problem", problem="Code rejected"))
    assert ReviewCase.objects.get(reason="transfer_problem").evidence["buyer_says"] == "Code rejected"


def test_a_step_out_of_turn_is_refused_in_words(shop, buyer):
    order = shop.order()
    for action in ["destination", "code", "received", "problem"]:
        assert "that is not possible now" in words(act(buyer, order, action, problem="?"))


@pytest.mark.parametrize("listed", [False, True])
def test_polling_answers_only_when_something_changed_and_then_stops(shop, sandbox, buyer, listed):
    order = shop.order()
    poll = poll_address(buyer.get("/orders/" if listed else page_of(order)))
    paid = shop.pay(order)
    calls = []
    sandbox.faults.before("GET", "/v1/", lambda: calls.append("read"), times=1000)
    assert (buyer.get(poll).status_code, calls) == (204, [])

    shop.deliver(paid)
    assert calls
    changed = buyer.get(poll)
    assert "Payment confirmed" in words(changed)

    shop.finish_by_code(order)
    last = buyer.get(poll_address(changed))
    assert "Transfer complete" in words(last)
    assert poll_address(last) is None


def test_a_poll_after_signing_out_reloads_the_page(shop):
    response = Client().get(page_of(shop.order()), headers={"HX-Request": "true"})
    assert (response["HX-Refresh"], response.text) == ("true", "")


def test_a_pending_and_then_failed_payment_is_told(shop, stripe, settings, buyer):
    settings.PAYMENT_METHODS = ["card", "sepa_debit"]
    order = shop.order()
    shop.deliver(shop.pay(order, delayed=True))
    page = words(buyer.get(page_of(order)))
    assert "Payment pending €1,500.00" in page and "Pay €" not in page

    shop.deliver(stripe.finish_delayed(shop.session(order), succeed=False))
    page = words(buyer.get(page_of(order)))
    assert "Payment failed €1,500.00" in page and "Pay €1,500.00" in page


def test_a_second_payment_and_its_refund_are_told(shop, stripe, buyer):
    order = shop.paid_order()
    shop.deliver(stripe.pay(stripe.copy_session(shop.session(order))))
    page = words(buyer.get(page_of(order)))
    assert "Second payment received €1,500.00" in page and "A person is looking at it" in page

    shop.refund(order.payments.get(accepted=False))
    assert words(buyer.get(page_of(order))).count("Refund pending") == 1
    shop.catch_up()
    page = words(buyer.get(page_of(order)))
    assert "It was not used for this order. Refund made €1,500.00" in page


def test_a_pending_and_then_failed_refund_is_told(shop, stripe, buyer):
    order = shop.finish_by_code(shop.paid_order())
    stripe.next_refund_status = "pending"
    shop.refund(shop.purchase(order), 10_000)
    shop.catch_up()
    pending = buyer.get(page_of(order))
    assert words(pending).count("Refund pending €100.00") == 1

    shop.deliver(stripe.set_refund_status(next(iter(stripe.refunds)), "failed"))
    assert "Refund failed €100.00" in words(buyer.get(poll_address(pending)))


def test_a_manual_hand_over_says_when_to_expect_news(shop, buyer):
    shop.list(registrar="namecheap", manual=True)
    order = shop.paid_order()
    shop.send_to(order)
    assert "by hand. Expect news by" in words(buyer.get(page_of(order)))
    staff.supply_code(shop.decision(order, "manual_transfer"), "the-real-code")
    assert "Your transfer code TEST-" in words(act(buyer, order, "code"))


def test_the_receipt_names_both_parties(shop, settings, buyer):
    settings.SHOP_LEGAL_DETAILS = "Example Names Ltd\nCompany 123"
    order = shop.paid_order()
    first = form_on(buyer.get(page_of(order) + "receipt/"), "company").send(company="Typo")
    page = words(form_on(first, "company").send(company="Example & Co", address="1 Quay", tax_id="DE123"))
    for part in ["Example Names LtdCompany 123", "Example & Co 1 Quay Tax ID: DE123", "received €1,500.00"]:
        assert part in page


def test_an_unpaid_order_has_no_receipt(shop, buyer):
    order = shop.order()
    assert buyer.get(page_of(order) + "receipt/").url == page_of(order)


def test_a_refunded_payment_is_not_doubted_when_its_metadata_is_edited(shop, stripe, buyer):
    order = shop.paid_order()
    shop.refund(payment := shop.purchase(order))
    shop.catch_up()
    stripe.payment_intents[payment.payment_id]["metadata"]["domainseal_order"] = "edited"
    sync_payment(payment.payment_id, Origin(Payment.Source.SWEEP, Cause.shop(Why.SCHEDULED_CHECK)))
    assert shop.purchase(order).metadata_order == "edited"
    page = words(buyer.get(page_of(order)))
    assert "Payment received" in page and "not confirmed" not in page


def test_a_payment_that_stripe_does_not_show_is_never_called_received(shop, stripe, buyer):
    order = shop.order()
    stripe.forget((paid := shop.pay(order)).payment_intent)
    shop.deliver(paid)
    decisions.call_off(shop.decision(order, "stripe_disagrees"))
    page = words(buyer.get(page_of(order)))
    assert "Payment not confirmed" in page
    assert "Payment received" not in page and "has kept it" not in page


def test_a_refunded_mismatch_is_not_called_the_second_payment(shop, buyer):
    order = shop.paid_order(amount=PRICE // 2)
    shop.refund(order.payments.get())
    shop.catch_up()
    checkout.pay(shop.fresh(order))
    shop.pay(order)
    shop.catch_up()
    page = words(buyer.get(page_of(order)))
    assert (page.count("Payment received"), page.count("Second payment")) == (2, 0)


def test_the_buyer_is_told_when_releases_are_paused(ready, buyer):
    Shop.objects.update(releases_paused=True)
    assert "The seller has paused all transfers" in words(act(buyer, ready, "code"))
