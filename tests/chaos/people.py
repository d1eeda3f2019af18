"""Buyers, who reach the shop only over HTTP and learn of news only by e-mail."""

import asyncio
import random
import re
from collections import Counter, defaultdict
from datetime import timedelta
from html import unescape
from http import HTTPStatus
from http.cookiejar import CookieJar, DefaultCookiePolicy
from uuid import uuid4

import httpx
from django.conf import settings
from django.contrib.auth import BACKEND_SESSION_KEY, HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.utils import timezone

from orders.mail import Milestone
from storefront.models.tokens import ApiToken
from tests.chaos.waiting import patiently

SUBJECTS = {
    Milestone.CANCELLED: "is cancelled",
    Milestone.EXPIRED: "has expired",
    Milestone.CHOOSE_DESTINATION: "Where should",
    Milestone.CODE_READY: "Your transfer code",
    Milestone.REFUNDED: "Refund for",
    Milestone.COMPLETE: "Transfer complete",
    Milestone.DISPUTE_ENDED: "The dispute over",
    Milestone.CHARGED_BACK: "Your bank has returned",
    Milestone.INSTALMENT_PAID: "is paid",
    Milestone.INSTALMENT_OVERDUE: "Please pay your instalment",
    Milestone.LEASE_ENDED: "Your lease of",
}
DOCUMENT = re.compile(r"(?:Invoice|Credit note) (\S+):")
SIGNED_IN_FOR = timedelta(days=3650)


class Post:
    """Hands the sandbox's mail to those who wait for it."""

    def __init__(self, mailbox):
        self._mailbox = mailbox
        self._arrived = defaultdict(asyncio.Event)
        # The number of each invoice and credit note that a buyer got, with the order that it named.
        self.documents = set()

    async def about(self, order, milestone):
        await self._arrived[order["number"], milestone].wait()

    async def sort(self):
        while True:
            while self._mailbox.state:
                self._hand_out(self._mailbox.state.pop(0))
            await asyncio.sleep(0.1)

    def _hand_out(self, mail):
        if order := re.search(r"^Order: (\S+)", mail.body, re.MULTILINE):
            for milestone, words in SUBJECTS.items():
                if words in mail.subject:
                    self._arrived[order[1], milestone].set()
            if document := DOCUMENT.search(mail.subject):
                self.documents.add((document[1], order[1]))


class Network:
    """A load balancer in front of the web servers, and a client that repeats whatever got no clear answer."""

    def __init__(self, urls):
        self.answers = Counter()
        self.in_flight = 0
        self._urls = urls
        self._client = httpx.AsyncClient(
            limits=httpx.Limits(max_keepalive_connections=0),
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            timeout=120,
            trust_env=False,
        )

    async def send(self, method, path, **options):
        self.in_flight += 1
        try:
            async for _ in patiently(random.uniform(0.2, 1), longest=5):
                try:
                    response = await self._client.request(method, random.choice(self._urls) + path, **options)
                except httpx.TransportError:
                    self.answers["no answer"] += 1
                else:
                    self.answers["5xx" if response.is_server_error else "answered"] += 1
                    if not response.is_server_error:
                        return response
        finally:
            self.in_flight -= 1


class Person:
    def __init__(self, user, session_key, network):
        self.email, self._network, self._csrf_token = user.email, network, uuid4().hex
        self._token = ApiToken.issue(user, manage=user.is_superuser)
        cookies = {settings.SESSION_COOKIE_NAME: session_key, settings.CSRF_COOKIE_NAME: self._csrf_token}
        self._cookies = {"Cookie": "; ".join(map("=".join, cookies.items()))}

    @classmethod
    def signed_in(cls, emails, network, **rights):
        """From the start: one address could not ask for thousands of sign-in codes."""
        users = User.objects.bulk_create(
            User(username=email, email=email, password="!", **rights) for email in emails
        )
        sessions = Session.objects.bulk_create(map(_session_of, users))
        return [cls(user, session.pk, network) for user, session in zip(users, sessions, strict=True)]

    async def open(self, path):
        return expect(await self._network.send("GET", path, headers=self._cookies), HTTPStatus.OK).text

    async def send_form(self, path, **fields):
        data = {"csrfmiddlewaretoken": self._csrf_token, "form_key": uuid4(), **fields}
        response = await self._network.send("POST", path, data=data, headers=self._cookies)
        return expect(response, HTTPStatus.OK, HTTPStatus.FOUND, HTTPStatus.TOO_MANY_REQUESTS)

    async def call(self, method, path, key="", **body):
        headers = {"Authorization": f"Token {self._token}", "Idempotency-Key": key}
        return await self._network.send(method, f"/api/v1/{path}", headers=headers, json=body or None)

    async def read(self, path):
        return expect(await self.call("GET", path), HTTPStatus.OK).json()

    async def answer(self, offer, move, **terms):
        """Gives the offer after the move. A repeat of one that got no answer is told that it is stale."""
        path = f"offers/{offer['id']}/"
        response = await self.call("POST", f"{path}{move}/", version=offer["version"], **terms)
        expect(response, HTTPStatus.OK, HTTPStatus.CONFLICT)
        after = response.json() if response.is_success else await self.read(path)
        assert after["version"] == offer["version"] + 1, f"{move} gave {response.text:.200}"
        return after


class Buyer(Person):
    async def order(self, name, **terms):
        """Gives the order, or None if somebody else has the name."""
        response = await self.call("POST", "orders/", str(uuid4()), domain=name, **terms)
        if response.status_code == HTTPStatus.CONFLICT and response.json()["code"] == "name_taken":
            assert "order" not in response.json(), "a repeated Idempotency-Key was taken for a new one"
            return None
        return expect(response, HTTPStatus.CREATED).json()

    async def offer(self, name, **amount):
        return expect(await self.call("POST", "offers/", domain=name, **amount), HTTPStatus.CREATED).json()

    async def made_payable(self, order):
        if order["checkout_url"] or order["payment_instructions"]:
            return order
        return expect(await self.call("POST", f"orders/{order['number']}/pay/"), HTTPStatus.OK).json()

    async def cancel(self, order):
        response = await self.call("POST", f"orders/{order['number']}/cancel/")
        expect(response, HTTPStatus.OK, HTTPStatus.ACCEPTED, HTTPStatus.CONFLICT)

    async def submit(self, order, form, **fields):
        return await self.send_form(f"/orders/{order['number']}/{form}/", **fields)

    async def insist(self, order, form, **fields):
        """A crash can leave the rate limit's lock behind, and the buyer is then asked to wait a moment."""
        async for _ in patiently(2, longest=10):
            if (await self.submit(order, form, **fields)).status_code != HTTPStatus.TOO_MANY_REQUESTS:
                return

    async def ask_for_code(self, order):
        shown = re.search(r'id="transfer-code">([^<]+)<', (await self.submit(order, "code")).text)
        return shown and unescape(shown[1])


def _session_of(user):
    data = {
        SESSION_KEY: str(user.pk),
        HASH_SESSION_KEY: user.get_session_auth_hash(),
        BACKEND_SESSION_KEY: settings.AUTHENTICATION_BACKENDS[0],
    }
    return Session(uuid4().hex, SessionStore().encode(data), timezone.now() + SIGNED_IN_FOR)


def expect(response, *statuses):
    assert response.status_code in statuses, (
        f"{response.url.path}: {response.status_code} {response.text:.200}"
    )
    return response
