"""GoDaddy's Domains API, version 1. Every reply about one name holds its auth code."""

from http import HTTPStatus
from typing import Any

from fulfillment.registrars import godaddy_statuses, transport
from fulfillment.registrars.base import AuthCode, Holding, Nameservers, NotEligible, Page, Refused, Registrar
from fulfillment.registrars.failures import Failure


class GoDaddy(Registrar):
    key = "godaddy"
    label = "GoDaddy"
    locks = gives_code = True
    credential_fields = ("api_key", "api_secret")
    optional_fields = ("api_secret",)  # Without one, the key is sent as a bearer token.
    live_url = "https://api.godaddy.com"
    sandbox_url = "https://api.ote-godaddy.com"
    page_size = 1000

    def holding(self, name: str) -> Holding | None:
        reply = self._send("GET", f"/{transport.segment(name)}")
        if reply.not_found("code", "NOT_FOUND"):
            return None
        with reply.reading() as domain:
            return _holding(domain)

    def page(self, place: str = "") -> Page:
        """A name can be listed once for each time that it was in the account."""
        params = {"limit": self.page_size, **({"marker": place} if place else {})}
        with self._send("GET", "", params=params).reading() as domains:
            entries = [(each["domain"], _holding(each)) for each in transport.rows(domains)]
            # There is no total to check against, so only an empty page ends the list; a short one does not.
            if not entries:
                return transport.page_of([], None)
            names, last = list(dict.fromkeys(name for name, _ in entries)), entries[-1][1]
            # The next page starts after the marker, and would skip a better entry for the last name.
            is_settled = (last and last.movable) or len(names) == 1
            return transport.page_of(entries, names[-1 if is_settled else -2])

    def nameservers(self, name: str) -> Nameservers:
        with self._send("GET", f"/{transport.segment(name)}").reading() as domain:
            if _holding(domain) is None:
                raise Refused(Failure.GODADDY_LACKS_NAME())
            return transport.nameservers(domain["nameServers"])

    def _set_nameservers(self, name: str, nameservers: Nameservers) -> None:
        self._send("PATCH", f"/{transport.segment(name)}", json={"nameServers": nameservers.hosts}).check()

    def set_locked(self, name: str, locked: bool) -> None:
        self._send("PATCH", f"/{transport.segment(name)}", json={"locked": locked}).check()

    def auth_code(self, name: str) -> AuthCode:
        with self._send("GET", f"/{transport.segment(name)}").reading() as domain:
            if _holding(domain) is None:
                raise Refused(Failure.GODADDY_LACKS_NAME())
            return AuthCode(transport.code(domain, *domain))

    def _send(self, method: str, path: str, **options: Any) -> transport.Reply:
        key, secret = self._credentials["api_key"], self._credentials["api_secret"]
        headers = {"Authorization": f"sso-key {key}:{secret}" if secret else f"Bearer {key}"}
        url = f"{self.base_url}/v1/domains{path}"
        reply = transport.send(self.label, method, url, self._credentials, headers=headers, **options)
        # An account whose API is closed cannot even read. A refused write is the key's own lack.
        if reply.status == HTTPStatus.FORBIDDEN and method == "GET":
            raise NotEligible(reply.with_reason(Failure.GODADDY_SMALL_ACCOUNT()))
        return reply


def _holding(domain: dict[str, Any]) -> Holding | None:
    """Replies leave out fields that the specification requires, so only the name is."""
    name, status, locked = (
        transport.text(domain["domain"]).lower(),
        domain.get("status") or "",
        domain.get("locked"),
    )
    if godaddy_statuses.is_not_held(status):
        return None
    is_usable = not (
        transport.flag(domain.get("holdRegistrar") or False) or transport.is_past(domain.get("expires"))
    )
    return Holding(
        name=name,
        locked=None if locked is None else transport.flag(locked),
        expires_on=transport.day(domain.get("expires")),
        transfer_locked_until=transport.first_free_day(domain.get("transferAwayEligibleAt")),
        registered_on=transport.day(domain.get("createdAt")),
        movable=godaddy_statuses.is_movable(status) and is_usable,
        transfer_protected=bool(domain.get("transferProtected")),
    )
