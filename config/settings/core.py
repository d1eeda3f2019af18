"""Django itself: apps, database, secrets, mail, templates and transport security."""

import secrets
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
from cryptography.fernet import Fernet
from environ import Env

from config.settings import environment as env

django_stubs_ext.monkeypatch()

LIVE = env.LIVE
DATA_FOLDER = env.DATA_FOLDER
IS_DEMO = env.IS_DEMO
DEBUG = False

SECRET_KEY = env.needed_when_live("SECRET_KEY") or DATA_FOLDER.secret(
    "secret-key", lambda: secrets.token_urlsafe(50)
)
env.require(
    not LIVE or (len(SECRET_KEY) >= 50 and len(set(SECRET_KEY)) >= 5),
    "SECRET_KEY",
    "must be at least 50 random characters in live mode",
)


def _fernet_keys(value: str) -> list[str]:
    keys = [key.strip() for key in value.split(",")]
    for key in keys:
        Fernet(key)
    return keys


ENCRYPTION_KEYS = env.parsed(
    "DOMAINSEAL_ENCRYPTION_KEYS",
    env.needed_when_live("DOMAINSEAL_ENCRYPTION_KEYS")
    or DATA_FOLDER.secret("encryption-key", lambda: Fernet.generate_key().decode()),
    _fernet_keys,
    "comma-separated keys, each made by `openssl rand -base64 32`",
)

env.needed_when_live("SITE_URL")
SITE_URL = env.address("SITE_URL", "http://127.0.0.1:8000").rstrip("/")
_site = urlsplit(SITE_URL)
env.require(
    _site.hostname and not _site.path, "SITE_URL", "must be like https://shop.example.com, with no path"
)
ALLOWED_HOSTS = [_site.hostname or "", *([] if LIVE else ["localhost", "127.0.0.1", "[::1]"])]
CSRF_TRUSTED_ORIGINS = [SITE_URL]

TRUSTED_PROXIES = env.number("DOMAINSEAL_TRUSTED_PROXIES", 0, most=10)
_https = _site.scheme == "https"
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if TRUSTED_PROXIES else None
env.require(
    TRUSTED_PROXIES or not LIVE,
    "DOMAINSEAL_TRUSTED_PROXIES",
    "must count the HTTPS proxies in front of the shop in live mode (1 for Caddy alone)",
)
SECURE_SSL_REDIRECT = LIVE
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _https
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if LIVE else 0
# HSTS for subdomains and preloading bind hosts that are not the shop's: that is the seller's decision.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "config",
    "storefront",
    "reconciliation",
    "accounting",
    "fulfillment.marketplaces",
    "fulfillment",
    "payments",
    "orders.offers",
    "orders",
    "catalog",
    "seller",
    "orders.limits",
    "core.languages",
    "core.outbox",
    "core.submissions",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "csp",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "pgtrigger",
    "rest_framework",
]
ROOT_URLCONF = "config.urls"

LOCAL_POSTGRES = not env.text("DATABASE_URL")
env.require(
    LOCAL_POSTGRES or env.text("DATABASE_URL").startswith(("postgres://", "postgresql://")),
    "DATABASE_URL",
    "must start with postgres://",
)
_database: dict[str, Any] = env.parsed(
    "DATABASE_URL", DATA_FOLDER.database_url, Env.db_url_config, "like postgres://user:password@host/name"
)
DATABASES = {
    "default": {
        **_database,
        "CONN_MAX_AGE": None,
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": {
            "connect_timeout": 5,
            "prepare_threshold": 0,  # for `core.sql`; Django's own cursors never prepare
            "tcp_user_timeout": 15_000,  # a database host that vanishes is an error, not a long wait
            # Set for the session, so that a shared server behaves as the private one does.
            "options": "-c lock_timeout=10s -c idle_in_transaction_session_timeout=30s"
            " -c timezone=UTC -c jit=off",
            **_database.get("OPTIONS", {}),
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# In the database, so that signing in and ordering work while Redis is down.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    }
}

env.needed_when_live("EMAIL_URL")
_mail = env.parsed(
    "EMAIL_URL", "consolemail://", Env.email_url_config, "like smtp+tls://user:password@host:587"
)
EMAIL_BACKEND: str = _mail["EMAIL_BACKEND"]
env.require(not LIVE or ".smtp." in EMAIL_BACKEND, "EMAIL_URL", "must name an SMTP server in live mode")
EMAIL_FILE_PATH = _mail["EMAIL_FILE_PATH"]
EMAIL_HOST = _mail["EMAIL_HOST"] or "localhost"
EMAIL_HOST_USER = _mail["EMAIL_HOST_USER"] or ""
EMAIL_HOST_PASSWORD = _mail["EMAIL_HOST_PASSWORD"] or ""
EMAIL_USE_TLS = _mail.get("EMAIL_USE_TLS", False)
EMAIL_USE_SSL = _mail.get("EMAIL_USE_SSL", False)
EMAIL_PORT = _mail["EMAIL_PORT"] or (465 if EMAIL_USE_SSL else 587 if EMAIL_USE_TLS else 25)
EMAIL_TIMEOUT = 10

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("uk", "Українська"), ("es", "Español"), ("de", "Deutsch"), ("ru", "Русский")]
TIME_ZONE = "UTC"
USE_TZ = True
FORMAT_MODULE_PATH = "config.formats"

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # served from the apps' own folders: no collectstatic step
