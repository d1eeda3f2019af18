"""Webhook endpoints: those made through the API, and one that is set from outside."""

from contextlib import AbstractContextManager
from urllib.parse import urlsplit

from sandbox.http import Json
from sandbox.stripe import objects
from sandbox.stripe.account import Account, atomic
from sandbox.stripe.errors import StripeRefusal

MOST_ENDPOINTS = 16


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")


class Endpoints(Account):
    """The preset endpoint is as if made in the dashboard. It is listed once it has an address, and its
    address and secret outlive `reset`."""

    def __init__(self, url: str, lock: AbstractContextManager[object]) -> None:
        self.preset: Json = {"id": "we_sandbox", "url": "", "secret": "whsec_sandbox"}
        super().__init__(url, lock)

    def reset(self) -> None:
        super().reset()
        kept = {name: self.preset[name] for name in ("id", "url", "secret")}
        fresh = objects.webhook_endpoint({"enabled_events": ["*"], "api_version": objects.API_VERSION})
        self.preset = fresh | kept | {"created": 0}

    @property
    def webhook_url(self) -> str:
        return str(self.preset["url"])

    @webhook_url.setter
    def webhook_url(self, url: str) -> None:
        self.preset["url"] = url

    @property
    def webhook_secret(self) -> str:
        return str(self.preset["secret"])

    @webhook_secret.setter
    def webhook_secret(self, secret: str) -> None:
        self.preset["secret"] = secret

    @property
    def endpoints(self) -> list[Json]:
        """Oldest first, and with their secrets."""
        with self.lock:
            return [each for each in (self.preset, *self.ledger("webhook_endpoint").values()) if each["url"]]

    @atomic
    def create_endpoint(self, params: Json) -> Json:
        if len(self.endpoints) >= MOST_ENDPOINTS:
            raise StripeRefusal(f"An account can have at most {MOST_ENDPOINTS} webhook endpoints.")
        return self._add(objects.webhook_endpoint(params))

    @atomic
    def find_endpoint(self, id: str) -> Json:
        is_preset = id == self.preset["id"] and self.webhook_url
        return self.preset if is_preset else self.ledger("webhook_endpoint").find(id)

    @atomic
    def update_endpoint(self, id: str, params: Json) -> Json:
        endpoint, changes = self.find_endpoint(id), dict(params)
        if "disabled" in changes:
            changes["status"] = "disabled" if changes.pop("disabled") else "enabled"
        endpoint.update(changes, metadata=endpoint["metadata"] | changes.get("metadata", {}))
        return endpoint

    @atomic
    def delete_endpoint(self, id: str) -> None:
        if self.find_endpoint(id) is self.preset:
            self.webhook_url = ""
        else:
            self.ledger("webhook_endpoint").remove(id)
