"""Allowing a lease, ordering one, and running it from the order page."""

import re
from random import Random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.models import DiscountCode, Domain
from catalog.portfolio.export import export_csv
from catalog.portfolio.report import detail
from core.money import Money
from orders.models import Order, ReviewCase
from orders.pricing.lease import LeaseTerms
from orders.pricing.quote import Quote
from payments.leases import ending
from tests.catalog.files import imported
from tests.catalog.test_admin import act, edit
from tests.orders.offers.steps import offer, seller
from tests.payments.leases import lease, purchase, taken, wait_for
from tests.seller.choices import choose
from tests.storefront.api.callers import Caller, faults, problem
from tests.storefront.landers.conftest import Web
from tests.storefront.visitors import BUY, page_of, words
from tests.support.forms import form_on
from tests.support.shop import NAME

PAGE, LEASES = f"/names/{NAME}/", "/admin/reconciliation/lease/"


def test_a_buyer_sees_the_whole_schedule_and_total_and_then_orders_the_lease(shop, buyer):
    shop.list(max_lease_months=24)
    assert "Lease to own from €68.75 a month" in words(buyer.get(PAGE))
    plan = form_on(buyer.get(BUY), "months").send(months=24, terms="on")
    assert not Order.objects.exists()
    assert words(plan).count("€68.75") >= 24 and "Total (EUR)€1,650.00" in words(plan)
    assert "/checkout/" in form_on(plan, "months").send(follow=False).url
    order = Order.objects.get()
    assert (order.instalment_count, order.amount_minor, order.markup_minor) == (24, 165_000, 15_000)
    assert "what you have paid is not refunded" in order.terms.text
    assert "Pay €68.75" in words(buyer.get(page_of(order)))


def test_no_lease_is_offered_or_sealed_until_the_seller_allows_it(shop, buyer):
    shop.list()
    web, api = Web(), Caller("api@example.com")
    pages = [buyer.get(PAGE), buyer.get(BUY + "?months=12"), web.get()]
    assert not any("ease to own" in page.text for page in pages)
    assert problem(api.order(months=12))[1] == "not_for_sale"
    choose(max_lease_months=12)
    assert all("from €125 a month" in page.text for page in [buyer.get(PAGE), web.later()])
    assert problem(api.order(months=13))[1] == "not_for_sale"
    Domain.objects.update(max_lease_months=0)
    assert "ease to own" not in web.later().text


def test_a_markup_that_rises_after_the_page_was_shown_is_asked_about(shop, buyer):
    shop.list(max_lease_months=12)
    form = form_on(buyer.get(BUY + "?months=12"), "months")
    choose(lease_markup_12=5)
    assert "The price is now €1,575.00" in words(form.send(terms="on"))


def test_a_discount_comes_off_before_the_markup_and_a_wrong_code_keeps_the_term(shop, buyer):
    shop.list(max_lease_months=24)
    DiscountCode.objects.create(code="TEN", percent_off=10)
    wrong = form_on(buyer.get(BUY + "?months=24"), "months").send(discount_code="NO", apply="")
    assert "Total (EUR)€1,485.00" in words(form_on(wrong, "months").send(discount_code="TEN", apply=""))


def test_an_agreed_price_can_be_leased(shop, buyer):
    shop.list(max_lease_months=12)
    agreed = seller(shop, offer(shop, 120_000), "accept")
    assert "from €100 a month" in words(buyer.get(f"/offers/{agreed.pk}/"))
    assert Caller("buyer@example.com").order(offer=agreed.pk, months=12).json()["amount_minor"] == 120_000


def test_a_program_orders_a_lease_and_a_repeat_asks_for_no_second_instalment(shop):
    shop.list(max_lease_months=6)
    api = Caller("api@example.com")
    assert "months" in faults(api.order(months=61))
    assert api.order(key="key", months=5).json()["checkout_url"]
    shop.deliver(shop.pay(Order.objects.get()))
    repeat = api.order(key="key", months=5).json()
    assert (repeat["state"], repeat["checkout_url"]) == ("leasing", None)
    assert api.post(f"orders/{repeat['number']}/pay/").json()["checkout_url"]


def test_the_buyer_changes_the_card_gives_nameservers_and_pays_off_from_the_order_page(shop, buyer):
    order = lease(shop, paid=1)
    page = buyer.get(page_of(order))
    assert all(part in words(page) for part in ("1 / 3", "Still to pay€1,000.00", "Transfer not started"))

    shop.stripe.pay(form_on(page, "lease/card/").send(follow=False).url.rpartition("/")[2], last4="5556")
    assert "ending in 5556" in words(buyer.get(page_of(order) + "lease/card/return/", follow=True))

    refused = form_on(page, "nameservers").send(nameservers="ns1.host.example")
    assert "Enter between 2 and 12" in words(refused) and "ns1.host.example" in refused.text
    asked = form_on(refused, "nameservers").send(nameservers="ns1.host.example\nns2.host.example")
    assert "waiting for the seller" in words(asked)

    form_on(page, "instalment").send(follow=False, pay_off="yes")
    shop.deliver(shop.pay(order))
    assert (taken(shop, order), shop.state(order), shop.reasons()) == (
        ["1-1", "2-3"],
        "awaiting_fulfillment",
        [],
    )


def test_the_buyer_ends_the_lease_only_by_ticking_the_box(shop, buyer):
    order = lease(shop, paid=1)
    form = form_on(buyer.get(page_of(order)), "lease/end/")
    assert "Nothing was ended" in words(form.send())
    said = words(form_on(buyer.get(page_of(order)), "lease/end/").send(understood="on"))
    assert "The lease has ended early" in said and "not used" not in said and "another way" not in said


def test_another_lease_adds_no_query_to_the_buyers_list(shop, client):
    def queries(name):
        order = lease(shop, paid=1, name=name)
        client.force_login(order.buyer)
        client.get("/orders/")
        with CaptureQueriesContext(connection) as captured:
            assert order.number in client.get("/orders/").text
        return len(captured)

    assert queries(NAME) == queries("second.example")


def test_a_leased_name_is_shown_as_reserved_with_no_date(shop, client):
    lease(shop, paid=1)
    assert "reserved until" not in words(client.get(PAGE))


def test_staff_see_what_is_overdue_and_what_is_still_to_come(shop, admin_client, admin_user):
    late, _ = lease(shop, paid=1), lease(shop, paid=1, name="meadow.example")
    shop.stripe.decline_card(late.customer.id)
    wait_for(shop, late, 2)
    shop.wait(days=11)
    admin_client.force_login(admin_user)
    assert "Overdue€500.00 Still to come€1,000.00" in words(admin_client.get(LEASES))
    overdue = admin_client.get(LEASES, {"standing": "overdue"}).context["cl"].result_list
    assert [each.pk for each in overdue] == [late.pk] == [ReviewCase.objects.open().get().order_id]
    assert "1 of 3 instalments paid" in words(admin_client.get(f"{LEASES}{late.pk}/", follow=True))


def test_staff_see_a_disputed_instalment_first_and_the_others_folded(shop, admin_client):
    order = lease(shop, paid=3, months=4)
    shop.stripe.dispute(purchase(order, 2).payment_id)
    shop.catch_up()
    page = admin_client.get(f"{LEASES}{order.pk}/", follow=True).text
    assert re.findall(r"<summary>(Instalment \d)", page) == ["Instalment 1", "Instalment 3"]
    assert page.index("Instalment 2</span>") < page.index("What the buyer sees") < page.index("<summary>Inst")


def test_the_longest_lease_is_set_by_edit_in_bulk_by_import_and_through_the_api(shop, admin_client):
    def longest():
        return Domain.objects.get().max_lease_months

    domain, api = shop.list(), Caller("seller@example.com", manage=True)
    assert "Give 2 to 60 months" in words(edit(admin_client, domain, max_lease_months=61))
    assert (edit(admin_client, domain, max_lease_months=12), longest())[1] == 12
    assert (act(admin_client, "lease", months=""), longest())[1] is None
    (line,) = imported(f"domain,max lease months\n{NAME},36").lines
    assert (detail(line).endswith("none → 36"), longest()) == (True, 36)
    assert "neither 0 nor" in imported(f"domain,max lease months\n{NAME},1").lines[0].reason
    assert imported("".join(export_csv(Domain.objects.all()))).counts == {"unchanged": 1}
    assert "max_lease_months" in faults(api.patch(f"domains/{NAME}/", max_lease_months=-1))
    assert api.patch(f"domains/{NAME}/", max_lease_months=0).json()["max_lease_months"] == 0


@pytest.mark.parametrize("seed", range(3))
def test_any_lease_adds_up_to_its_price_and_markup(seed):
    dice, terms = Random(seed), LeaseTerms(60, {12: 0, 24: 10, 36: 20, 60: 30})
    for _ in range(200):
        price, months = dice.randrange(6000, 10**8), dice.randrange(2, 61)
        quoted = terms.applied(Quote(Money(price, "EUR")), months)
        amounts = [share.amount.minor for share in quoted.schedule]
        assert sum(amounts) == price + price * min((months - 1) // 12 * 10, 30) // 100
        assert max(amounts) == quoted.first_instalment.minor <= min(amounts) + 1


def test_a_program_is_not_left_waiting_for_the_rest_of_an_ended_lease(shop):
    def told():
        shown = Caller("buyer@example.com").get(f"orders/{order.number}/").json()
        return shown["state"], shown["payment_status"], shown["payment_detail"]

    order = lease(shop, paid=1)
    assert told() == ("leasing", "processing", "partly_paid")
    ending.end_by_buyer(order)
    assert told() == ("cancelled", "unpaid", "partly_paid")
