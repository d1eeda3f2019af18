"""Spaceship's API. It allows five calls of each kind for a name in five minutes."""

from typing import Any

from fulfillment.registrars import transport
from fulfillment.registrars.base import AuthCode, Holding, Nameservers, Page, Registrar

NOT_HELD = "creating"  # The registry has yet to take the order.
MOVABLE = {"registered": True, "grace1": False, "grace2": False, "redemption": False}
# A name that needs no check of its owner's address has None.
MOVABLE_WHEN_VERIFICATION_IS = {None: True, "success": True, "verification": True, "failed": False}


class Spaceship(Registrar):
    key = "spaceship"
    label = "Spaceship"
    locks = gives_code = True
    credential_fields = ("api_key", "api_secret")
    live_url = "https://spaceship.dev/api"
    page_size = 100

    def holding(self, name: str) -> Holding | None:
        reply = self._send("GET", f"/{transport.segment(name)}")
        if reply.not_found("detail"):
            return None
        with reply.reading() as domain:
            return _holding(domain)

    def page(self, place: str = "") -> Page:
        skip = int(place or 0)
        params = {"take": self.page_size, "skip": skip, "orderBy": "name"}
        with self._send("GET", "", params=params).reading() as body:
            entries = ((each["name"], _holding(each)) for each in transport.rows(body["items"]))
            return transport.page_of(entries, skip + self.page_size, int(body["total"]))

    def nameservers(self, name: str) -> Nameservers:
        with self._send("GET", f"/{transport.segment(name)}").reading() as domain:
            found = domain["nameservers"]
            return transport.nameservers(found["hosts"], registrars_own=found["provider"] == "basic")

    def _set_nameservers(self, name: str, nameservers: Nameservers) -> None:
        custom = {"provider": "custom", "hosts": nameservers.hosts}
        body = {"provider": "basic"} if nameservers.registrars_own else custom
        self._send("PUT", f"/{transport.segment(name)}/nameservers", json=body).check()

    def set_locked(self, name: str, locked: bool) -> None:
        self._send("PUT", f"/{transport.segment(name)}/transfer/lock", json={"isLocked": locked}).check()

    def auth_code(self, name: str) -> AuthCode:
        with self._send("GET", f"/{transport.segment(name)}/transfer/auth-code").reading() as body:
            return AuthCode(transport.code(body, "expires"), transport.moment(body.get("expires")))

    def _send(self, method: str, path: str, **options: Any) -> transport.Reply:
        headers = {"X-API-Key": self._credentials["api_key"], "X-API-Secret": self._credentials["api_secret"]}
        return transport.send(
            self.label,
            method,
            f"{self.base_url}/v1/domains{path}",
            self._credentials,
            headers=headers,
            **options,
        )


def _holding(domain: dict[str, Any]) -> Holding | None:
    if domain["lifecycleStatus"] == NOT_HELD:
        return None
    return Holding(
        name=transport.text(domain["name"]).lower(),
        locked="clientTransferProhibited" in map(transport.text, transport.rows(domain["eppStatuses"])),
        expires_on=transport.day(domain["expirationDate"]),
        transfer_locked_until=None,
        registered_on=transport.day(domain["registrationDate"]),
        movable=_is_movable(domain),
    )


def _is_movable(domain: dict[str, Any]) -> bool | None:
    return (
        not transport.rows(domain["suspensions"] or [])
        and MOVABLE.get(domain["lifecycleStatus"])
        and MOVABLE_WHEN_VERIFICATION_IS.get(domain.get("verificationStatus"))
    )
