"""One person, who leaves as many traces as the shop can take."""

from io import StringIO

from django.core.management import call_command
from django.test import Client

from catalog.models import Domain
from fulfillment.actions import buyer
from orders.models import Order
from reconciliation.admin.routine_actions import add_note
from storefront.models import BillingDetails
from tests.reconciliation.review_queue.desk import Desk
from tests.storefront.visitors import buy, sign_in_by_code, signed_in, stored_enquiry

EMAIL, IP, NAME, ACCOUNT = "olena.k@example.org", "203.0.113.77", "Kovalenko", "olena-account-91"
TRACES = (EMAIL, IP, NAME, ACCOUNT)


def erase(email=EMAIL, *options):
    call_command("erase_person", email, *options, stdout=(said := StringIO()))
    return said.getvalue()


def her_browser():
    browser = Client(REMOTE_ADDR=IP)
    sign_in_by_code(browser, EMAIL)
    return browser


def owner(shop):
    return signed_in(shop.staff().email)


def reserve(shop, browser, name, **listing):
    shop.list(name, **listing)
    buy(browser, f"/names/{name}/buy/")
    shop.drain()
    return Order.objects.get(domain_name=name)


def abandon(shop, browser, name="abandoned.example"):
    order = reserve(shop, browser, name)
    BillingDetails.objects.create(order=order, company=f"Olena {NAME}")
    browser.post(f"/orders/{order.number}/cancel/")
    shop.catch_up()
    return order


def buy_by_push(shop, browser, name="pushed.example"):
    order = reserve(shop, browser, name, registrar="dnsimple")
    shop.pay(order)
    shop.catch_up()
    BillingDetails.objects.create(order=order, company=f"Olena {NAME}")
    shop.send_to(order, "dnsimple", ACCOUNT)
    buyer.report_problem(order, f"This is Olena {NAME}, and {ACCOUNT} shows nothing.")
    case = order.cases.open().get()
    add_note(shop.page_of(case, f"Rang Ms {NAME}."))
    Desk(shop.staff(), owner(shop)).do(case, "dismiss", note=f"Ms {NAME} has found it.")
    shop.registry.accept_push(name)
    buyer.confirm_received(order)
    shop.wait(hours=2)
    assert shop.state(order) == "fulfilled"
    return shop.fresh(order)


def get_refunded(shop, browser, name="refunded.example"):
    order = reserve(shop, browser, name)
    shop.pay(order)
    shop.catch_up()
    shop.refund(shop.purchase(order))
    shop.catch_up()
    assert shop.state(order) == "refunded"
    return order


def enquire(shop, email=EMAIL, name="asked.example"):
    domain = Domain.objects.filter(name=name).first() or shop.list(name)
    stored_enquiry(domain, email, f"Regards, {NAME if email == EMAIL else 'somebody else'}")
    shop.drain()
    return domain
