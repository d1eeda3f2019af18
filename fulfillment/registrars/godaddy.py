"""GoDaddy's Domains API, version 1. Every reply about one name holds its auth code."""

from collections.abc import Iterator
from typing import Any

from fulfillment.registrars import wire
from fulfillment.registrars.base import AuthCode, Holding, Refused, Registrar, Unknown

# GoDaddy goes on showing names that have left the account. These are beginnings of `status`.
GONE = ("TRANSFERRED", "UPDATED_OWNERSHIP", "CONFISCATED", "EXPIRED_REASSIGNED")
# Of some two hundred statuses, only these say that nothing stands in a transfer's way.
MOVABLE = ("ACTIVE", "PENDING_DNS", "PENDING_UPDATE_API", "PENDING_UPDATE_DNS", "PENDING_UPDATE_AUTH")


class GoDaddy(Registrar):
    key = "godaddy"
    label = "GoDaddy"
    gives_code = True
    credential_fields = ("api_key", "api_secret")
    optional_fields = ("api_secret",)  # Without one, the key is sent as a bearer token.
    live_url = "https://api.godaddy.com"
    sandbox_url = "https://api.ote-godaddy.com"
    page_size = 1000

    def holding(self, name: str) -> Holding | None:
        reply = self._send("GET", f"/{wire.segment(name)}")
        if reply.not_found("code", "NOT_FOUND"):
            return None
        with reply.reading() as domain:
            return None if _is_gone(domain) else _holding(domain)

    def holdings(self) -> Iterator[Holding]:
        # There is no total to check against, so only an empty page ends the list; a short one does not.
        params: dict[str, int | str] = {"limit": self.page_size}
        seen: set[str] = set()
        markers = set()
        while True:
            with self._send("GET", "", params=params).reading() as domains:
                if not wire.rows(domains):
                    return
                found = [_holding(domain) for domain in domains if not _is_gone(domain)]
                params["marker"] = wire.text(domains[-1]["domain"])
            if params["marker"] in markers:
                raise Unknown("The registrar's pages do not advance.")
            markers.add(params["marker"])
            wire.note_new(found, seen)
            yield from found

    def set_locked(self, name: str, locked: bool) -> None:
        self._send("PATCH", f"/{wire.segment(name)}", json={"locked": locked}).check()

    def auth_code(self, name: str) -> AuthCode:
        with self._send("GET", f"/{wire.segment(name)}").reading() as domain:
            if _is_gone(domain) or domain["authCode"] == "":
                raise Refused("GoDaddy has no code for this name.")
            return AuthCode(wire.text(domain["authCode"]))

    def _send(self, method: str, path: str, **options: Any) -> wire.Reply:
        key, secret = self._credentials["api_key"], self._credentials["api_secret"]
        headers = {"Authorization": f"sso-key {key}:{secret}" if secret else f"Bearer {key}"}
        return wire.send(
            method, f"{self.base_url}/v1/domains{path}", self._credentials, headers=headers, **options
        )


def _is_gone(domain: dict[str, Any]) -> bool:
    return wire.text(domain["status"]).startswith(GONE)


def _holding(domain: dict[str, Any]) -> Holding:
    return Holding(
        name=wire.text(domain["domain"]).lower(),
        locked=wire.flag(domain["locked"]),
        expires_on=wire.day(domain.get("expires")),
        transfer_locked_until=wire.first_free_day(domain.get("transferAwayEligibleAt")),
        registered_on=wire.day(domain["createdAt"]),
        movable=domain["status"].startswith(MOVABLE) and not wire.is_past(domain.get("expires")),
    )
