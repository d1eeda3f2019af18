import pytest

from sandbox.stripe.control_page import ACTIONS
from tests.sandbox.samples import (
    new_customer,
    new_payment,
    new_session,
    new_transfer,
    saved_card,
    setup_params,
    types,
)

PAID = "checkout.session.completed"


@pytest.mark.parametrize(
    ("amount", "currency", "shown"),
    [
        (240_000, "usd", "$2,400.00"),
        (500, "jpy", "¥500"),
        (50_000, "isk", "ISK500"),
        (5000, "uah", "UAH50.00"),
    ],
)
def test_the_checkout_shows_the_name_as_text_and_the_amount(sdk, web, amount, currency, shown):
    id = new_session(sdk, amount=amount, currency=currency, name="<b>harbor</b>")
    for path in (sdk.checkout.sessions.retrieve(id).url, "/"):
        text = web.get(path).text
        assert "&lt;b&gt;harbor" in text and shown in text and "Simulation" in text


def test_a_bare_post_pays_once_and_returns_to_the_shop(stripe, sdk, web):
    id = new_session(sdk)
    assert web.post(f"/checkout/{id}", data={"mishap": "unheard_of"}).status_code == 400
    assert web.post(f"/checkout/{id}").headers["Location"] == f"http://shop.example/paid/?session={id}"
    assert web.post(f"/checkout/{id}").status_code == 410
    assert web.get("/checkout/cs_unknown").status_code == 404
    assert len(stripe.payment_intents) == 1


def test_a_declined_buyer_stays_on_the_checkout_page_and_can_pay(stripe, sdk, web):
    id = new_session(sdk)
    declined = web.post(f"/checkout/{id}", data={"mishap": "declined"}, follow_redirects=True)
    assert "Your card was declined." in declined.text
    web.post(f"/checkout/{id}")
    assert stripe.sessions[id]["payment_status"] == "paid"


@pytest.mark.parametrize(
    ("mishap", "received", "sent"),
    [
        ("duplicate_webhooks", [1000], [PAID] * 4),
        ("lost_webhooks", [1000], []),
        ("out_of_order", [1000], ["checkout.session.async_payment_succeeded", PAID]),
        ("wrong_amount", [500], [PAID]),
        ("overpayment", [1100], [PAID]),
        ("pays_twice", [1000, 1000], [PAID, PAID]),
        ("no_3d_secure", [1000], [PAID]),
        ("delayed", [0], [PAID]),
        ("review", [1000], ["review.opened", PAID]),
        ("fraud_warning", [1000], [PAID, "radar.early_fraud_warning.created"]),
        ("dispute", [1000], [PAID, "charge.dispute.created", "charge.dispute.funds_withdrawn"]),
    ],
)
def test_each_mishap_does_what_it_says(stripe, sdk, web, mishap, received, sent):
    web.post(f"/checkout/{new_session(sdk, amount=1000)}", data={"mishap": mishap})

    deliveries = sorted(stripe.state.deliveries.values(), key=lambda delivery: int(delivery.due > 0))
    assert [each.event.type for each in deliveries for _ in range(each.copies)] == sent
    assert [intent["amount_received"] for intent in stripe.payment_intents.values()] == received
    card = next(iter(stripe.charges.values()))["payment_method_details"].get("card")
    assert not card or (card["three_d_secure"] is None) == (mishap == "no_3d_secure")


def test_a_control_that_cannot_be_used_says_why(stripe, web):
    payment = new_payment(stripe)
    stripe.dispute(payment)
    refused = web.post("/control/stripe", data={"action": "refund", "id": payment})
    assert (refused.status_code, "charged back" in refused.text) == (400, True)
    assert web.post("/control/stripe", data={"action": "refund", "id": "pi_unknown"}).status_code == 404
    assert web.post("/control/stripe").status_code == 400


def test_a_double_click_sends_one_transfer(stripe, sdk, web):
    click = {"action": "fund", "id": new_transfer(sdk, customer := new_customer(sdk))}
    assert [web.post("/control/stripe", data=click).status_code for _ in range(2)] == [303, 400]
    assert len(stripe.fundings_of(customer)) == 1


def test_a_checkout_that_saves_a_card_shows_the_shops_text_and_no_amount(stripe, sdk, web):
    text = {"submit": {"message": "<b>Every month</b>"}}
    session = sdk.checkout.sessions.create(setup_params(new_customer(sdk), custom_text=text))
    shown = web.post(session.url, data={"mishap": "declined"}, follow_redirects=True).text
    assert "&lt;b&gt;Every month" in shown and "Your card was declined." in shown and "€" not in shown
    assert web.post(session.url, data={"mishap": "wrong_amount"}).status_code == 400
    assert web.post(session.url).headers["Location"] == "http://shop.example/saved/"
    assert len(stripe.cards_of(session.customer)) == 1
    assert "Save a card" in web.get("/").text


def test_every_button_works_in_a_browser(outside, stripe, sdk, browser):
    with browser.new_page(base_url=outside.url) as page:
        unpressed = {label for label, _ in ACTIONS.values()}

        def press(label, session=None):
            before = len(stripe.events)
            with page.expect_navigation():
                page.locator(f"#{session}" if session else "main").get_by_text(label, exact=True).click()
            unpressed.discard(label)
            return types(stripe.events[before:])

        sessions = [stripe.foreign_session() for _ in range(4)]
        late, slow, failing, flagged = sessions
        stripe.pay(slow, delayed=True)
        stripe.pay(failing, delayed=True)
        page.goto(f"/checkout/{flagged}")
        page.get_by_label("Radar review").check()

        assert press("Pay") == ["review.opened", PAID]
        assert press("Close as approved") == ["review.closed"]
        assert press("Warn of fraud") == ["radar.early_fraud_warning.created"]
        assert press("Dispute")[0] == "charge.dispute.created"
        assert press("Lose") == ["charge.dispute.closed"]
        assert press("Win") == ["charge.dispute.closed", "charge.dispute.funds_reinstated"]
        assert press("Expire now") == ["checkout.session.expired"]
        assert press("Pay late") == [PAID]
        assert press("Finish the payment", slow) == ["checkout.session.async_payment_succeeded"]
        assert press("Fail the payment") == ["checkout.session.async_payment_failed"]
        press("Refund half", late)
        assert press("Fail the refund") == ["refund.updated", "refund.failed"]
        stripe.refund(stripe.sessions[slow]["payment_intent"], 100, "pending")
        press("Refund in full", late)
        press("Finish the refund")
        refunds = [(refund["amount"], refund["status"]) for refund in stripe.refunds.values()]
        assert refunds == [(1250, "failed"), (100, "succeeded"), (2500, "succeeded")]
        press("Make the next ones pending")
        assert stripe.next_refund_status == "pending"
        press("Make the next ones succeed")
        stripe.lose(*stripe.events)
        press("Resend events", failing)
        assert types(stripe.undelivered()) == [PAID, "checkout.session.async_payment_failed"]

        whole, over = (new_transfer(sdk, new_customer(sdk), currency="usd") for _ in range(2))
        _, card = saved_card(stripe, sdk)
        page.reload()
        assert "payment_intent.partially_funded" in press("Send half", whole)
        assert press("Send the transfer", whole)[-1] == "payment_intent.succeeded"
        assert press("Send a tenth too much", over)[-1] == "cash_balance.funds_available"
        press("Reverse the transfer", over)
        assert len(stripe.state.reversed_fundings) == 1
        assert press("Send it anyway", whole)[-1] == "cash_balance.funds_available"
        sdk.refunds.create({"payment_intent": whole})
        page.reload()
        assert press("Give bank details") == press("Bounce the refund", whole) == ["refund.updated"]
        assert press("Let the refund expire")[-1] == "refund.failed"
        press("Decline its charges")
        assert stripe.state.card_troubles == {card: "generic_decline"}
        press("Let it work again")
        press("Ask for authentication")
        assert stripe.state.card_troubles == {card: "authentication_required"}
        assert press("Pay out")[-1] == "payout.paid"
        assert press("Fail the payout")[-1] == "payout.failed"
        assert not unpressed
