"""DNSimple, through its SDK's client.

The SDK's service methods are passed over for two reasons. They keep each reply in class attributes, so two
threads can read each other's. And their push can only send the deprecated `new_account_email`.
"""

import json
from functools import cached_property
from typing import Any

import requests
from dnsimple import Client
from urllib3.exceptions import ConnectTimeoutError

from core.bulkhead import calling
from fulfillment.registrars import transport
from fulfillment.registrars.base import Holding, Nameservers, Page, Registrar

MOVABLE = {"registered": True, "expired": False}


class _Once(requests.Session):
    """The SDK sets no timeout, and would follow a redirect by sending a push again."""

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        with self:
            return super().send(request, timeout=transport.TIMEOUT_SECONDS, allow_redirects=False)


class DNSimple(Registrar):
    key = "dnsimple"
    label = "DNSimple"
    locks = pushes = True
    credential_fields = ("account_id", "token")
    live_url = "https://api.dnsimple.com"
    sandbox_url = "https://api.sandbox.dnsimple.com"
    page_size = 100

    @cached_property
    def _client(self) -> Client:
        client = Client(access_token=self._credentials["token"], base_url=f"{self.base_url}/")
        client.session = _Once()
        return client

    def holding(self, name: str) -> Holding | None:
        reply = self._send("get", f"/domains/{transport.segment(name)}")
        if reply.not_found("message", "Domain"):
            return None
        with reply.reading() as body:
            if not _is_registered_here(body["data"]):
                return None
            if body["data"]["state"] != "registered":
                return _holding(body["data"])
            lock_reply = self._send("get", _lock_path(name))
            if lock_reply.not_found("message", "Domain"):  # It left between the two reads.
                return None
            with lock_reply.reading() as lock:
                return _holding(body["data"], transport.flag(lock["data"]["enabled"]))

    def page(self, place: str = "") -> Page:
        number = int(place or 1)
        with self._send("get", "/domains", page=number, per_page=self.page_size).reading() as body:
            entries = (
                (each["name"], _holding(each) if _is_registered_here(each) else None)
                for each in transport.rows(body["data"])
            )
            return transport.page_of(entries, number + 1, int(body["pagination"]["total_entries"]))

    def nameservers(self, name: str) -> Nameservers:
        with self._send("get", _delegation_path(name)).reading() as body:
            return transport.nameservers(body["data"])

    def _set_nameservers(self, name: str, nameservers: Nameservers) -> None:
        self._send("put", _delegation_path(name), data=json.dumps(nameservers.hosts)).check()

    def set_locked(self, name: str, locked: bool) -> None:
        self._send("post" if locked else "delete", _lock_path(name)).check()

    def push(self, name: str, recipient: str) -> str:
        field = "new_account_email" if "@" in recipient else "new_account_identifier"
        reply = self._send(
            "post", f"/domains/{transport.segment(name)}/pushes", data=json.dumps({field: recipient})
        )
        with reply.reading() as body:
            return str(int(body["data"]["id"]))

    def _send(self, verb: str, path: str, **options: Any) -> transport.Reply:
        account = transport.segment(self._credentials["account_id"])
        try:
            with calling(self.label):
                response = getattr(self._client, verb)(f"/{account}{path}", **options)
        except requests.RequestException as error:
            # urllib3 reports a refused connection and an unknown host as kinds of ConnectTimeoutError.
            if any(isinstance(getattr(cause, "reason", None), ConnectTimeoutError) for cause in error.args):
                raise transport.not_sent(error) from None
            raise transport.no_reply(error) from None
        return transport.Reply(
            response.status_code, response.headers, response.json, self._credentials.values()
        )


def _lock_path(name: str) -> str:
    return f"/registrar/domains/{transport.segment(name)}/transfer_lock"


def _delegation_path(name: str) -> str:
    return f"/registrar/domains/{transport.segment(name)}/delegation"


def _is_registered_here(domain: dict[str, Any]) -> bool:
    """A "hosted" name only has its DNS here. Pushing it would give the buyer a zone, not the name."""
    return transport.text(domain["state"]) != "hosted"


def _holding(domain: dict[str, Any], locked: bool | None = None) -> Holding:
    return Holding(
        name=transport.text(domain["name"]).lower(),
        locked=locked,
        expires_on=transport.day(domain["expires_at"]),
        transfer_locked_until=None,
        registered_on=None,  # `created_at` is when the name was added to DNSimple.
        movable=MOVABLE.get(domain["state"]),
    )
