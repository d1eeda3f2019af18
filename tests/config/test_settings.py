import os
import sys
from importlib import import_module

import pytest
from cryptography.fernet import Fernet
from django.core.exceptions import ImproperlyConfigured

from tests.config.commands import domainseal

LIVE = {
    "STRIPE_SECRET_KEY": "sk_live_example",
    "STRIPE_WEBHOOK_SECRET": "whsec_example",
    "SECRET_KEY": "0123456789abcdef" * 4,
    "DOMAINSEAL_ENCRYPTION_KEYS": Fernet.generate_key().decode(),
    "SITE_URL": "https://shop.example.com",
    "EMAIL_URL": "smtp+tls://user:password@127.0.0.1",
    "DOMAINSEAL_SHOP_EMAIL": "sales@example.com",
    "DOMAINSEAL_TRUSTED_PROXIES": "1",
}


@pytest.fixture
def read_settings(monkeypatch, tmp_path):
    """Import the settings afresh, leaving those of the running suite as they are."""
    monkeypatch.setattr(sys.modules["config"], "settings", sys.modules["config.settings"])
    for name in [name for name in sys.modules if name.startswith("config.settings")]:
        monkeypatch.delitem(sys.modules, name)

    def read(**variables):
        monkeypatch.setattr(os, "environ", {"DOMAINSEAL_DATA_DIR": str(tmp_path), **variables})
        return import_module("config.settings")

    return read


def test_live_mode_passes_djangos_deployment_check(tmp_path):
    result = domainseal(tmp_path, "check", "--deploy", "--fail-level", "WARNING", **LIVE)
    assert result.returncode == 0, result.stderr


def test_a_bad_setting_stops_a_command_with_one_line(tmp_path):
    result = domainseal(tmp_path, "serve", **LIVE | {"SECRET_KEY": ""})
    assert (result.returncode, result.stderr) == (1, "SECRET_KEY must be set in live mode.\n")


def test_live_mode_insists_on_https_and_generates_no_secret(read_settings, tmp_path):
    live = read_settings(**LIVE)
    assert live.SECURE_SSL_REDIRECT and live.SESSION_COOKIE_SECURE and live.CSRF_COOKIE_SECURE
    assert live.ALLOWED_HOSTS == ["shop.example.com"]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SECRET_KEY", "hunter2"),
        ("DOMAINSEAL_ENCRYPTION_KEYS", ""),
        ("DOMAINSEAL_ENCRYPTION_KEYS", "hunter2"),
        ("SITE_URL", ""),
        ("SITE_URL", "http://shop.example.com"),
        ("SITE_URL", "https://example.com/shop"),
        ("EMAIL_URL", ""),
        ("EMAIL_URL", "consolemail://"),
        ("EMAIL_URL", "hunter2"),
        ("DOMAINSEAL_SHOP_EMAIL", ""),
        ("DOMAINSEAL_TRUSTED_PROXIES", "0"),
        ("STRIPE_API_BASE", "https://127.0.0.1"),
        ("DOMAINSEAL_STAND_IN_URL", "https://127.0.0.1"),
        ("STRIPE_SECRET_KEY", "pk_live_hunter2"),
        ("DATABASE_URL", "sqlite:///hunter2"),
        ("REDIS_URL", "hunter2"),
        ("DOMAINSEAL_CHECKOUT_MINUTES", "31"),
        ("DOMAINSEAL_MAX_UNPAID_ORDERS", "many"),
        ("DOMAINSEAL_API_RATE", "120"),
        ("DOMAINSEAL_AUTO_RELEASE_LIMITS", "USD=2,000"),
        ("DOMAINSEAL_AUTO_RELEASE_LIMITS", "XXX=1"),
        ("DOMAINSEAL_ANALYTICS_WEBHOOK_SECRET", "hunter2"),
        ("DOMAINSEAL_SHOP_TERMS_FILE", "/no/such/file"),
    ],
)
def test_a_missing_or_unsafe_setting_is_named_and_its_value_is_not(read_settings, name, value):
    with pytest.raises(ImproperlyConfigured, match=f"^{name} must") as refusal:
        read_settings(**LIVE | {name: value})
    assert "hunter2" not in str(refusal.value)


def test_limits_are_given_in_major_units_and_secrets_as_a_list(read_settings):
    read = read_settings(DOMAINSEAL_AUTO_RELEASE_LIMITS="usd=19.50, JPY=3000", STRIPE_WEBHOOK_SECRET="a, b,")
    assert read.AUTO_RELEASE_LIMITS == {"USD": 1950, "JPY": 3000}
    assert read.STRIPE_WEBHOOK_SECRETS == ["a", "b"]
