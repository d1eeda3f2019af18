"""Buyers and staff, with the cookies and tokens that the release gave them. They use only HTTP."""

import re

from django.test import Client

from tests.support.forms import form_on, forms_on
from tests.upgrade.recorded import BUYERS, ORDERS, SECRETS

# On a case, staff take the first of these that its page offers.
TO_SELL = (
    *("retry_job", "refund_not_made", "not_handed_over", "approve", "accept", "reinstate", "supply_code"),
    *("confirm_complete", "confirm_push", "clear_push", "no_push", "new_code", "retry_hand_over"),
    *("keep_excess", "settled", "dismiss"),
)
TO_UNDO = ("retry_job", "confirm_recall", "refund_not_made", "refund", "call_off", "settled", "dismiss")
NO_PURCHASE = ("second_payment", "unknown_order")


def browser_of(who):
    client = Client()
    client.cookies.load((SECRETS["buyers"] | SECRETS["staff"])[who])
    return client


def api_of(who):
    return Client(headers={"Authorization": f"Token {SECRETS['tokens'][who]}"} if who else {})


def order_of(buyer):
    return api_of(buyer).get(f"/api/v1/orders/{ORDERS[buyer]['number']}/").json()


def page_of(buyer):
    return browser_of(buyer).get(f"/orders/{ORDERS[buyer]['number']}/")


def open_cases():
    return api_of("clerk").get("/api/v1/review-cases/?open=true&limit=200").json()["results"]


def code_shown_to(buyer, page=None):
    answer = form_on(page or page_of(buyer), "/code/").send()
    shown = re.search(r'id="transfer-code">([^<]+)', answer.text)
    return shown and shown[1]


def act_as_buyer(shop, buyer):
    """Do what the order's page asks for, if anything."""
    page, name = page_of(buyer), shop.registry[ORDERS[buyer]["domain"]]
    forms = {form.action.split("/")[-2]: form for form in forms_on(page) if form.action}
    if "pay" in forms:
        if "/checkout/" in (address := forms["pay"].send(follow=False).url):
            shop.stripe.pay(address.rpartition("/")[2])
    elif "destination" in forms:
        forms["destination"].send(follow=False, registrar="porkbun")
    elif name.account == "buyer":
        if "received" in forms:
            forms["received"].send(follow=False)
    elif name.pending_transfer:
        shop.registry.finish_transfer(name.name)
    elif "received" in forms and name.pending_push:
        shop.registry.accept_push(name.name)
    elif "code" in forms and (code := code_shown_to(buyer, page)):
        # Test mode shows a dummy in place of a code that staff supplied.
        shop.registry.transfer(name.name, name.code if code.startswith("TEST-") else code, "porkbun")


def act_as_staff(shop, case, *, sell):
    """Do at the registrar what the decision says was done, and then send its form."""
    page = browser_of("clerk").get(f"/admin/orders/reviewcase/{case['id']}/")
    offered = {form.fields.get("action"): form for form in forms_on(page)}
    name = case["order"] and shop.registry[ORDERS[BUYERS[case["order"]]]["domain"]]
    if name and name.account != "buyer":
        offered.pop("confirm_complete", None)
        if not name.pending_push:
            offered.pop("confirm_push", None)
    wanted = (*TO_SELL, "refund") if case["reason"] in NO_PURCHASE else TO_SELL
    action = next((each for each in (wanted if sell else TO_UNDO) if each in offered), None)
    if action is None:
        return
    form, typed = offered[action], {"note": "Checked."}
    if action == "supply_code":
        shop.registry.set_locked(name.name, False)
        typed["code"] = name.code
    elif action == "confirm_recall":
        shop.registry.change_code(name.name)
    elif action == "refund":
        if not form.fields["payment"]:
            paid = shop.stripe.payment_intents[case["subject"]]
            typed |= {"payment": paid["id"], "amount": paid["amount"] // 100}
        form, typed = form_on(form.send(**typed), "refund"), {}
    answer = form.send(follow=False, **typed)
    if action == "clear_push" and answer.status_code == 302:
        shop.registry.push(name.name, "buyer")
        act_as_staff(shop, case, sell=sell)
