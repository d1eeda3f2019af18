"""Dynadot's RESTful API, version 2. A reply's real status is the `code` in its body."""

import base64
import hmac
import json
import re
from dataclasses import replace
from datetime import UTC, date, datetime
from http import HTTPStatus
from typing import Any

from fulfillment.registrars import transport
from fulfillment.registrars.base import AuthCode, Holding, Nameservers, NoCode, Page, Registrar, Unknown
from fulfillment.registrars.failures import Failure

OWN_NAMESERVERS = ("ns1.dyna-ns.net", "ns2.dyna-ns.net")
YES = {"yes": True, "no": False}
_HAS_LEFT = re.compile(r"moved|transferaway|deleted|tag.released|remote.out")
_NOT_IN_ACCOUNT = re.compile(r"Can not find the \S+ in the account")


class Dynadot(Registrar):
    key = "dynadot"
    label = "Dynadot"
    locks = gives_code = pushes = pushes_only_unlocked = True
    lists_every_name = False  # Its list leaves out expired names, and its pages can shift unnoticed.
    credential_fields = ("api_key", "api_secret")
    live_url = "https://api.dynadot.com"
    sandbox_url = "https://api-sandbox.dynadot.com"
    page_size = 200

    def holding(self, name: str) -> Holding | None:
        reply = self._send("GET", f"/{transport.segment(name)}")
        if reply.status == HTTPStatus.NOT_FOUND:
            # It also answers 404 for an account that it cannot find.
            if _NOT_IN_ACCOUNT.search(str((reply.detail("error"), reply.detail("message")))):
                return None
            raise Unknown(Failure.STRAY_404())
        with reply.reading() as body:
            return _holding(body["data"]["domain_info"])

    def page(self, place: str = "") -> Page:
        number = int(place or 1)
        with self._send("GET", f"?page={number}&page_size={self.page_size}&sort=name_asc").reading() as body:
            has_more = _yes(body["data"]["pagination_result"]["has_next_page"])
            domains = transport.rows(body["data"].get("domain_info_list", []))
            entries = ((each["domain_name"], _holding(each)) for each in domains)
            return transport.page_of(entries, number + 1 if has_more else None)

    def nameservers(self, name: str) -> Nameservers:
        with self._send("GET", f"/{transport.segment(name)}").reading() as body:
            glue = body["data"]["domain_info"]["glue_info"]
            is_delegated = transport.text(glue["glue_type"]) == "NAME_SERVERS"
            listed = glue["nameserver_list"] if is_delegated else glue.get("nameserver_list") or []
            found = transport.nameservers([each["server_name"] for each in transport.rows(listed)])
            if is_delegated:
                return found._replace(registrars_own=found.hosts == OWN_NAMESERVERS)
            if found.hosts not in ((), OWN_NAMESERVERS):  # The two fields contradict each other.
                raise Unknown(Failure.UNREADABLE_REPLY())
            return Nameservers(OWN_NAMESERVERS, registrars_own=True)

    def _set_nameservers(self, name: str, nameservers: Nameservers) -> None:
        self._send(
            "PUT", f"/{transport.segment(name)}/nameservers", nameserver_list=nameservers.hosts
        ).check()

    def set_locked(self, name: str, locked: bool) -> None:
        self._send("PUT", f"/{transport.segment(name)}/domain_lock", lock=locked).check()

    def auth_code(self, name: str) -> AuthCode:
        with self._send("GET", f"/{transport.segment(name)}/transfer_auth_code").reading() as body:
            if not body["data"].get("auth_code"):
                raise NoCode(Failure.NO_CODE())
            return AuthCode(transport.text(body["data"]["auth_code"]))

    def push(self, name: str, recipient: str) -> str:
        """Dynadot gives no reference, so its word for the outcome stands in."""
        reply = self._send("POST", f"/{transport.segment(name)}/push", receiver_push_username=recipient)
        with reply.reading() as body:
            return str(body.get("message") or body["code"])

    def _send(self, method: str, path: str, **fields: object) -> transport.Reply:
        key, target = self._credentials["api_key"], f"/restful/v2/domains{path}"
        content = json.dumps(fields) if fields else ""
        signed = "\n".join([key, target, "", content])  # The empty part is the request's optional id.
        signature = hmac.digest(self._credentials["api_secret"].encode(), signed.encode(), "sha256")
        headers = {
            "Authorization": f"Bearer {key}",
            "X-Signature": base64.b64encode(signature).decode(),
            "Accept": "application/json",
            "Content-Type": "application/json",
        }
        with self._turn():  # An ordinary account gets 429 for a second request in flight.
            reply = transport.send(
                self.label,
                method,
                self.base_url + target,
                self._credentials,
                headers=headers,
                content=content,
            )
        if not HTTPStatus.OK <= reply.status < HTTPStatus.MULTIPLE_CHOICES:
            return reply
        with reply.reading() as body:
            return replace(reply, status=int(body["code"]))


def _holding(domain: dict[str, Any]) -> Holding | None:
    name, status = transport.text(domain["domain_name"]).lower(), (domain.get("status") or "").lower()
    if _HAS_LEFT.match(status):
        return None
    return Holding(
        name=name,
        locked=_yes(domain["locked"]) if "locked" in domain else None,
        expires_on=_day(domain.get("expiration_date")),
        transfer_locked_until=None,
        registered_on=_day(domain.get("registration_date")),
        movable=True if status == "active" else False if status.startswith("expired") else None,
    )


def _yes(value: str | bool) -> bool:
    return value if isinstance(value, bool) else YES[value.lower()]


def _day(milliseconds: int | None) -> date | None:
    """It writes 0 or -1 for a date that it lacks."""
    if milliseconds is None or milliseconds <= 0:
        return None
    return datetime.fromtimestamp(milliseconds / 1000, UTC).date()
