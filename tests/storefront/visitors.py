"""A visitor who uses the pages through their own forms, with JavaScript off."""

import re
from html import unescape

from django.core import mail
from django.test import Client

from orders.people import user_for
from storefront.jobs import SendEnquiry
from tests.support.shop import NAME

BUYER = "buyer@example.com"
BUY = f"/names/{NAME}/buy/"


def signed_in(email=BUYER):
    client = Client()
    client.force_login(user_for(email))
    return client


def words(response):
    """What the page says, without its markup."""
    return " ".join(unescape(re.sub(r"<[^>]*>", "", response.text)).split())


def filled(response, **typed):
    """The page's hidden fields, with the terms ticked and whatever else is typed."""
    hidden = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', response.text)
    return {**dict(hidden), "terms": "on", **typed}


def buy(client, address=BUY, **typed):
    return client.post(address, filled(client.get(address), **typed), follow="apply" in typed)


def stored_enquiry(domain, email, message):
    """As the shop stored one before it took offers."""
    enquiry = domain.enquiries.create(email=email, message=message)
    SendEnquiry(enquiry.pk).enqueue(str(enquiry.pk))


def page_of(order):
    return f"/orders/{order.number}/"


def poll_address(response):
    found = re.search(r'id="live" hx-get="([^"]+)"', response.text)
    return found and unescape(found[1])


def mailed_code():
    return re.search(r"^[A-Z0-9-]{6,}$", mail.outbox[-1].body, re.MULTILINE)[0]


def sign_in_by_code(client, email=BUYER, start="/accounts/login/"):
    sent = client.post(start, {"email": email})
    return client.post(sent.url, {"code": mailed_code()})
