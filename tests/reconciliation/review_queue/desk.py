"""The admin as one member of staff uses it, without a browser."""

from dataclasses import dataclass
from html import unescape

from django.contrib.auth.models import User
from django.test import Client
from django.utils.html import strip_tags

from core.submissions.seen import token_of
from orders.models import ReviewCase
from reconciliation.admin.dossier import Dossier
from reconciliation.admin.lists import url_of
from tests.support.forms import Form, forms_on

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

    def open(self, record, action):
        """The action's form on the record's page. If that does not offer it, one made by hand."""
        page = self.client.get(url_of(record))
        offered = [form for form in forms_on(page) if action in (form.fields.get("action"), *form.buttons)]
        seen = {"seen": token_of(Dossier.of(record).facts)}
        form = offered[0] if offered else Form(self.client, url_of(record), "", seen)
        form.fields |= {"action": action, "note": "Checked."}
        return form

    def post(self, record, action, **fields):
        return self.open(record, action).send(**fields)

    def do(self, record, action, **fields):
        return text_of(self.post(record, action, **fields))
