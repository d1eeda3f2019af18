"""Buyers, who reach the shop only over HTTP and learn of news only by e-mail."""

import asyncio
import random
import re
from collections import Counter, defaultdict
from html import unescape
from http import HTTPStatus
from uuid import uuid4

import httpx
from django.conf import settings
from django.contrib.auth import BACKEND_SESSION_KEY, HASH_SESSION_KEY, SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore

from orders.mail import Milestone
from orders.people import user_for
from storefront.models.tokens import ApiToken

SUBJECTS = {
    Milestone.CANCELLED: "is cancelled",
    Milestone.EXPIRED: "has expired",
    Milestone.CHOOSE_DESTINATION: "Where should",
    Milestone.CODE_READY: "Your transfer code",
    Milestone.REFUNDED: "Refund for",
    Milestone.COMPLETE: "Transfer complete",
}


class Post:
    """Hands the sandbox's mail to those who wait for it."""

    def __init__(self, mailbox):
        self._mailbox = mailbox
        self._arrived = defaultdict(asyncio.Event)

    async def about(self, order, milestone):
        await self._arrived[order["number"], milestone].wait()

    def has_told(self, order, milestone):
        return self._arrived[order["number"], milestone].is_set()

    async def sort(self):
        done = 0
        while True:
            for mail in self._mailbox.state[done:]:
                done += 1
                for milestone, words in SUBJECTS.items():
                    if words in mail.subject:
                        self._arrived[re.search(r"Order: (\S+)", mail.body)[1], milestone].set()
            await asyncio.sleep(0.1)


class Network:
    """A load balancer in front of the web servers, and a client that repeats whatever got no clear answer."""

    def __init__(self, urls):
        self.answers = Counter()
        self.in_flight = 0
        self._urls = urls
        self._transport = httpx.AsyncHTTPTransport(limits=httpx.Limits(max_keepalive_connections=0))

    def client(self, **options):
        return httpx.AsyncClient(transport=self._transport, timeout=30, trust_env=False, **options)

    async def send(self, client, method, path, **options):
        self.in_flight += 1
        try:
            while True:
                try:
                    response = await client.request(method, random.choice(self._urls) + path, **options)
                except httpx.TransportError:
                    self.answers["no answer"] += 1
                else:
                    self.answers["5xx" if response.is_server_error else "answered"] += 1
                    if not response.is_server_error:
                        return response
                await asyncio.sleep(random.uniform(0.2, 1.5))
        finally:
            self.in_flight -= 1


class Buyer:
    def __init__(self, email, network):
        """Signed in from the start: one address could not ask for thousands of sign-in codes."""
        user, session = user_for(email), SessionStore()
        session[SESSION_KEY], session[HASH_SESSION_KEY] = str(user.pk), user.get_session_auth_hash()
        session[BACKEND_SESSION_KEY] = settings.AUTHENTICATION_BACKENDS[0]
        session.create()
        self.email, self._network = email, network
        self._program = network.client(headers={"Authorization": f"Token {ApiToken.issue(user)}"})
        cookies = {settings.SESSION_COOKIE_NAME: session.session_key, settings.CSRF_COOKIE_NAME: uuid4().hex}
        self._browser = network.client(headers={"Cookie": "; ".join(map("=".join, cookies.items()))})

    async def order(self, name, key):
        """Gives the order, or None if somebody else has the name."""
        response = await self._call("", json={"domain": name}, headers={"Idempotency-Key": key})
        if response.status_code == HTTPStatus.CONFLICT and response.json()["code"] == "name_taken":
            assert "order" not in response.json(), "a repeated Idempotency-Key was taken for a new one"
            return None
        return _expect(response, HTTPStatus.CREATED).json()

    async def checkout_session(self, order):
        if not order["checkout_url"]:
            order = _expect(await self._call(f"{order['number']}/pay/"), HTTPStatus.OK).json()
        return order["checkout_url"].rpartition("/")[2]

    async def cancel(self, order):
        response = await self._call(f"{order['number']}/cancel/")
        _expect(response, HTTPStatus.OK, HTTPStatus.ACCEPTED, HTTPStatus.CONFLICT)

    async def open_page(self, order):
        """Gives the token that the page's forms carry."""
        response = await self._network.send(self._browser, "GET", f"/orders/{order['number']}/")
        return re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', _expect(response, HTTPStatus.OK).text)[
            1
        ]

    async def submit(self, order, form, token, **fields):
        path, data = f"/orders/{order['number']}/{form}/", {"csrfmiddlewaretoken": token, **fields}
        response = await self._network.send(self._browser, "POST", path, data=data)
        return _expect(response, HTTPStatus.OK, HTTPStatus.FOUND, HTTPStatus.TOO_MANY_REQUESTS)

    async def ask_for_code(self, order, token):
        shown = re.search(r'id="transfer-code">([^<]+)<', (await self.submit(order, "code", token)).text)
        return shown and unescape(shown[1])

    async def _call(self, path, **options):
        return await self._network.send(self._program, "POST", f"/api/v1/orders/{path}", **options)


def _expect(response, *statuses):
    assert response.status_code in statuses, (
        f"{response.url.path}: {response.status_code} {response.text:.200}"
    )
    return response
