"""What the release answers, asked after its database has been written down."""

import csv
import io
from contextlib import redirect_stdout

from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from orders.catalog.models import DiscountCode, Domain, RegistrarAccount

from orders.models import Order, ReviewCase
from payments.models import Dispute, Payment
from reconciliation.admin.lists import url_of
from reconciliation.models import Run
from tests.upgrade.recorder.people import API_KEY, key_of

LISTS = (
    *("orders/reviewcase", "orders/order", "orders/privatelink", "payments/payment", "catalog/domain"),
    *("catalog/discountcode", "reconciliation/run", "reconciliation/report", "storefront/enquiry"),
    *("storefront/apitoken", "auth/user"),
)
DIFFERENT_EACH_TIME = ("number", "checkout_url", "url", "created_at")


def pages(secrets):
    """Who opens which address, and a word that they find there."""
    found = []
    for order in Order.objects.order_by("id"):
        found.append((key_of(order.buyer), f"/orders/{order.number}/", order.number))
        found.append(("clerk", url_of(order), order.number))
    billed = Order.objects.get(billing__isnull=False)
    found.append((key_of(billed.buyer), f"/orders/{billed.number}/receipt/", billed.billing.company))
    found.append((key_of(billed.buyer), "/orders/", billed.number))
    for case in ReviewCase.objects.order_by("id"):
        found.append(("clerk", url_of(case), case.order.number if case.order else ""))
    found += [("clerk", url_of(each), each.payment_id) for each in Payment.objects.filter(accepted=False)]
    found += [
        ("clerk", reverse("admin:dispute_evidence", args=[each.pk]), "") for each in Dispute.objects.all()
    ]
    for model in (Run, DiscountCode, RegistrarAccount):
        found += [("owner", url_of(row), "") for row in model.objects.order_by("id")]
    found += [("owner", url_of(each), each.name) for each in Domain.objects.filter(status="withheld")]
    found += [("owner", page, "") for page in ("/admin/", *(f"/admin/{each}/" for each in LISTS))]

    cookies = secrets["staff"] | secrets["buyers"]
    for who, page, word in found:
        answer = Client(headers={"Cookie": cookies[who]}).get(page)
        assert answer.status_code == 200 and word in answer.text, page
    return found


def names():
    with redirect_stdout(io.StringIO()) as printed:
        call_command("export_domains")
    return list(csv.DictReader(io.StringIO(printed.getvalue())))


def api(tokens):
    """The requests that change something come last."""
    asked = []

    def ask(title, who, path, body=None, key=""):
        request = {"title": title, "who": who, "path": f"/api/v1/{path}", "body": body, "key": key}
        client = Client(headers={"Authorization": f"Token {tokens[who]}"} if who else {})
        if body is None:
            answer = client.get(request["path"])
        else:
            answer = client.post(request["path"], body, "application/json", headers={"Idempotency-Key": key})
        said = {"status_code": answer.status_code, **answer.json()}
        asked.append(request | {"answer": said})
        return said

    ask("domains", None, "domains/")
    ask("search", None, "domains/?q=code&currency=EUR")
    following = ask("first page", None, "domains/?limit=2")["next"]
    ask("next page", None, following.partition("/api/v1/")[2])
    for order in Order.objects.order_by("id"):
        ask(f"order {key_of(order.buyer)}", key_of(order.buyer), f"orders/{order.number}/")
    own = Order.objects.get(buyer_email="by-api@example.com").number
    ask("own orders", "by-api", "orders/")
    ask("another's order", "refunded", f"orders/{own}/")
    ask("payments", "clerk", "payments/?limit=200")
    ask("cases", "clerk", "review-cases/?limit=200")
    ask("counts", "clerk", "reports/counts/")
    ask("money", "clerk", "reports/money/")
    for who in ("never-staff", "owner", "revoked", "deactivated", None):
        ask(f"token of {who}", who, f"payments/?order={own}")

    ask("same key", "by-api", "orders/", {"domain": "by-api.example"}, API_KEY)
    ask("key reused", "by-api", "orders/", {"domain": "repriced.example"}, API_KEY)
    ask("pay again", "by-api", f"orders/{own}/pay/", {})
    ask("cancel", "by-api", f"orders/{own}/cancel/", {})
    for name in (
        "unpaid-and-open",
        "sold-long-ago",
        "sold-elsewhere",
        "unlisted",
        "withheld-listed",
        "orphan",
    ):
        ask(f"buy {name}", "owner", "orders/", {"domain": f"{name}.example"}, name)
    for code in DiscountCode.objects.order_by("id").values_list("code", flat=True):
        who = f"code-{code.lower()}"
        order = ask(
            f"discount {code}", who, "orders/", {"domain": f"{who}.example", "discount_code": code}, who
        )
        for field in DIFFERENT_EACH_TIME:
            order.pop(field, None)
    return asked
