from uuid import uuid4

from django.test import Client

from orders.people import user_for
from storefront.models.tokens import ApiToken


class Caller:
    """Somebody with a token, or with none."""

    def __init__(self, email=None, **rights):
        self.token = email and ApiToken.issue(user_for(email), **rights)
        self.headers = {"Authorization": f"Token {self.token}"} if email else {}

    def send(self, method, path, headers=None, **more):
        address = path if path.startswith(("/", "http")) else f"/api/v1/{path}"
        client = Client(enforce_csrf_checks=True)
        return getattr(client, method)(address, headers=self.headers | (headers or {}), **more)

    def get(self, path, **query):
        return self.send("get", path, data=query)

    def post(self, path, body="", key=None, **more):
        headers = {} if key is None else {"Idempotency-Key": key}
        return self.send("post", path, headers, data=body, **{"content_type": "application/json", **more})

    def patch(self, path, **fields):
        return self.send("patch", path, data=fields, content_type="application/json")

    def order(self, domain="harbor.example", key=None, **fields):
        return self.post("orders/", {"domain": domain, **fields}, key or str(uuid4()))

    def results(self, path, **query):
        """Every row of a list, by following `next`."""
        page = self.get(path, **query).json()
        return page["results"] + (self.results(page["next"]) if page["next"] else [])


def problem(response):
    assert response["Content-Type"] == "application/json"
    assert response.json()["detail"]
    return response.status_code, response.json()["code"]


def faults(response):
    """The fields that a 400 complains of."""
    assert problem(response) == (400, "invalid")
    return response.json()["fields"]
