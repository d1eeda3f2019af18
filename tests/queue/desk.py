"""The admin as one member of staff uses it, without a browser."""

from dataclasses import dataclass
from html import unescape

from django.contrib.auth.models import User
from django.test import Client
from django.utils.html import strip_tags

from orders.models import ReviewCase
from reconciliation.admin.lists import url_of

QUEUE, ORDERS, PAYMENTS = "/admin/orders/reviewcase/", "/admin/orders/order/", "/admin/payments/payment/"


def open_case(reason):
    return ReviewCase.objects.open().get(reason=reason)


def text_of(response):
    assert response.status_code == 200
    return " ".join(unescape(strip_tags(response.text.replace("><", "> <"))).split())


@dataclass
class Desk:
    user: User
    client: Client

    def read(self, target, **query):
        return text_of(self.client.get(target if isinstance(target, str) else url_of(target), query))

    def listed(self, path, **query):
        return list(self.client.get(path, query).context["cl"].result_list)

    def offered(self, record):
        return [offer.action.key for offer in self.client.get(url_of(record)).context["decisions"]]

    def post(self, record, action, **fields):
        """Send the form as a page that was opened when `record` was loaded would."""
        form = {"action": action, "version": getattr(record, "version", ""), "note": "Checked.", **fields}
        return self.client.post(url_of(record), form, follow=True)

    def do(self, record, action, **fields):
        return text_of(self.post(record, action, **fields))
