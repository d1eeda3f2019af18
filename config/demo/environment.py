"""The demo's settings. They replace the caller's, so that the demo can reach no real service."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from config.local.folder import DataFolder
from config.local.ports import LOOPBACK, require_free
from config.local.programs import ServiceError
from config.local.watchdog import try_lock

# No Stripe account has it.
SANDBOX_KEY = "sk_test_demo"
# Blank counts as unset.
IGNORED = (
    "DATABASE_URL",
    "REDIS_URL",
    "SECRET_KEY",
    "DOMAINSEAL_ENCRYPTION_KEYS",
    "DOMAINSEAL_TRUSTED_PROXIES",
    "DOMAINSEAL_ANALYTICS_WEBHOOK_URL",
    "DOMAINSEAL_AMPLITUDE_API_KEY",
)


@contextmanager
def prepared(port: int) -> Iterator[None]:
    """Claim the demo's folder and write its settings there, where every command pointed at it finds them."""
    folder = DataFolder.from_environment("domainseal-demo")
    if folder.shop_marker.exists():
        raise ServiceError(f"{folder.path} holds a shop's data. Give the demo another DOMAINSEAL_DATA_DIR.")
    folder.create()
    with (folder.path / "demo.lock").open("w") as lock:
        if not try_lock(lock):
            raise ServiceError(f"A demo runs in {folder.path} already. Stop it, or set DOMAINSEAL_DATA_DIR.")
        earlier = json.loads(folder.demo_settings.read_text()) if folder.demo_settings.exists() else {}
        draft = folder.demo_settings.with_suffix(".new")
        draft.write_text(json.dumps(_settings(require_free(LOOPBACK, port), earlier), indent=2))
        draft.replace(folder.demo_settings)
        os.environ["DOMAINSEAL_DATA_DIR"] = str(folder.path)
        yield


def _settings(port: int, earlier: dict[str, str]) -> dict[str, str]:
    sandbox = f"http://{LOOPBACK}:{_same_port_if_free(earlier.get('STRIPE_API_BASE', ''))}"
    return {
        **dict.fromkeys(IGNORED, ""),
        "SITE_URL": f"http://{LOOPBACK}:{port}",
        "STRIPE_SECRET_KEY": SANDBOX_KEY,
        "STRIPE_WEBHOOK_SECRET": earlier.get("STRIPE_WEBHOOK_SECRET") or f"whsec_{secrets.token_hex(16)}",
        "STRIPE_API_BASE": sandbox,
        "DOMAINSEAL_STAND_IN_URL": sandbox,
        "EMAIL_URL": f"smtp://{LOOPBACK}:{require_free(LOOPBACK, 0)}",
    }


def _same_port_if_free(address: str) -> int:
    """Checkout addresses of open orders hold the sandbox's port."""
    try:
        return require_free(LOOPBACK, urlsplit(address).port or 0)
    except ServiceError:
        return require_free(LOOPBACK, 0)
