"""Name.com's Core API. It gives a name no status, so only the expiry says whether it can move."""

from http import HTTPStatus
from typing import Any

from fulfillment.registrars import transport
from fulfillment.registrars.base import AuthCode, Holding, Nameservers, Page, Refused, Registrar
from fulfillment.registrars.failures import Failure


class NameCom(Registrar):
    key = "namecom"
    label = "Name.com"
    locks = gives_code = True
    credential_fields = ("username", "token")
    live_url = "https://api.name.com"
    sandbox_url = "https://api.dev.name.com"
    page_size = 1000

    def holding(self, name: str) -> Holding | None:
        reply = self._send("GET", f"/{transport.segment(name)}")
        if reply.not_found("message"):
            return None
        with reply.reading() as domain:
            return _holding(domain)

    def page(self, place: str = "") -> Page:
        number = int(place or 1)
        with self._send("GET", "", params={"page": number, "perPage": self.page_size}).reading() as body:
            entries = ((each["domainName"], _holding(each)) for each in transport.rows(body["domains"]))
            return transport.page_of(entries, number + 1, int(body["totalCount"]))

    def nameservers(self, name: str) -> Nameservers:
        with self._send("GET", f"/{transport.segment(name)}").reading() as domain:
            return transport.nameservers(domain["nameservers"])

    def _set_nameservers(self, name: str, nameservers: Nameservers) -> None:
        self._change("POST", f"/{transport.segment(name)}:setNameservers", nameservers=nameservers.hosts)

    def set_locked(self, name: str, locked: bool) -> None:
        self._change("PATCH", f"/{transport.segment(name)}", locked=locked)

    def auth_code(self, name: str) -> AuthCode:
        with self._send("GET", f"/{transport.segment(name)}:getAuthCode").reading() as body:
            return AuthCode(transport.code(body))

    def _change(self, method: str, path: str, **body: object) -> None:
        reply = self._send(method, path, json=body)
        if reply.status == HTTPStatus.FORBIDDEN:  # On these calls it is about the name, not the key.
            raise Refused(reply.with_reason(Failure.NAMECOM_EXPIRED()))
        reply.check()

    def _send(self, method: str, path: str, **options: Any) -> transport.Reply:
        auth = (self._credentials["username"], self._credentials["token"])
        return transport.send(
            self.label,
            method,
            f"{self.base_url}/core/v1/domains{path}",
            self._credentials,
            auth=auth,
            **options,
        )


def _holding(domain: dict[str, Any]) -> Holding:
    return Holding(
        name=transport.text(domain["domainName"]).lower(),
        locked=transport.flag(domain["locked"]),
        expires_on=transport.day(domain["expireDate"]),
        transfer_locked_until=transport.first_free_day(domain.get("transferLockExpiresAt")),
        registered_on=transport.day(domain["createDate"]),
        movable=not transport.is_past(domain["expireDate"]),
    )
