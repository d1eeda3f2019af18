"""Porkbun's API, version 3. It shows a name's lock and cannot change it."""

from http import HTTPStatus
from typing import Any

from fulfillment.registrars import transport
from fulfillment.registrars.base import (
    AddressNotAllowed,
    Holding,
    Nameservers,
    Page,
    RateLimited,
    Refused,
    Registrar,
    RegistrarError,
    Unauthorized,
    Unknown,
)
from fulfillment.registrars.failures import Failure

ABOUT_THE_KEY = (
    "API_KEY_REQUIRED",
    "INVALID_API_KEYS",
    "INVALID_TOKEN",
    "INVALID_USER",
    "INSUFFICIENT_SCOPE",
)
NOT_OPTED_IN = ("API_ACCESS_DISABLED", "DOMAIN_NOT_ALLOWED")
REFUSALS = ("DOMAIN_NOT_FOUND", "DOMAIN_NOT_ACTIVE", "INVALID_DOMAIN", "INVALID_INPUT", "MISSING_PARAMETER")
ON = {"1": True, "0": False}  # As numbers or as text.


class Porkbun(Registrar):
    key = "porkbun"
    label = "Porkbun"
    lists_every_name = False  # Its pages can shift unnoticed, and a key can be confined to some names.
    credential_fields = ("api_key", "api_secret")
    live_url = sandbox_url = "https://api.porkbun.com"
    sandbox_key_prefix = "pk1_sb_"

    def holding(self, name: str) -> Holding | None:
        reply = self._send("GET", f"get/{transport.segment(name)}")
        if reply.detail("code") == "DOMAIN_NOT_FOUND":
            return None
        if reply.detail("code") in (*NOT_OPTED_IN, "DOMAIN_NOT_ACTIVE", "INVALID_DOMAIN"):
            # The list also shows names that the key may not manage. If it does not, nobody can tell.
            listed = (each for each in self._list(domain=name).holdings if each.name == name)
            return next(listed, Holding(name, None, None, None, None, movable=None))
        with _successful(reply).reading() as body:
            return _holding(body["domain"])

    def page(self, place: str = "") -> Page:
        return self._list(int(place or 0), sortName="domain", sortDirection="asc")

    def _list(self, start: int = 0, **params: str) -> Page:
        with _successful(self._send("GET", "listAll", params={"start": start, **params})).reading() as body:
            entries = [(each["domain"], _holding(each)) for each in transport.rows(body["domains"])]
            return transport.page_of(entries, start + len(entries) if entries else None)

    def nameservers(self, name: str) -> Nameservers:
        with _successful(self._send("GET", f"getNs/{transport.segment(name)}")).reading() as body:
            return transport.nameservers(body["ns"])

    def _set_nameservers(self, name: str, nameservers: Nameservers) -> None:
        _successful(self._send("POST", f"updateNs/{transport.segment(name)}", json={"ns": nameservers.hosts}))

    def _send(self, method: str, path: str, **options: Any) -> transport.Reply:
        headers = {
            "X-API-Key": self._credentials["api_key"],
            "X-Secret-API-Key": self._credentials["api_secret"],
        }
        url = f"{self.base_url}/api/json/v3/domain/{path}"
        return transport.send(self.label, method, url, self._credentials, headers=headers, **options)


def _successful(reply: transport.Reply) -> transport.Reply:
    """The body's word counts, whatever the HTTP status."""
    if reply.detail("status") == "ERROR":
        raise _meaning(str(reply.detail("code")), reply)
    if reply.status == HTTPStatus.NOT_FOUND:
        raise Unknown(Failure.STRAY_404())
    reply.check()
    if reply.detail("status") != "SUCCESS":
        raise Unknown(Failure.UNREADABLE_REPLY())
    return reply


def _meaning(code: str, reply: transport.Reply) -> RegistrarError:
    answered = reply.with_reason(Failure.ANSWERED(http_status=reply.status))
    if code == "RATE_LIMIT_EXCEEDED":
        return RateLimited(reply.wait())
    if code == "IP_NOT_ALLOWED":
        return AddressNotAllowed(Failure.ADDRESS_NOT_ALLOWED())
    if code.startswith(ABOUT_THE_KEY):
        return Unauthorized(reply.with_reason(Failure.UNAUTHORIZED(http_status=reply.status)))
    if code in NOT_OPTED_IN:
        return Refused(Failure.NOT_OPTED_IN())
    return Refused(answered) if code in REFUSALS else Unknown(answered)


def _holding(domain: dict[str, Any]) -> Holding:
    # A name that is "not local" may only have its DNS there.
    is_active = domain.get("status") == "ACTIVE" and not ON[str(domain.get("notLocal") or 0)]
    return Holding(
        name=transport.text(domain["domain"]).lower(),
        locked=ON.get(str(domain.get("securityLock"))),
        expires_on=transport.day(domain.get("expireDate")),
        transfer_locked_until=None,
        registered_on=transport.day(domain.get("createDate")),
        movable=False if transport.is_past(domain.get("expireDate")) else is_active or None,
    )
