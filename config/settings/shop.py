"""The seller's choices, and the services that the shop talks to."""

import re
from decimal import Decimal
from email.utils import formataddr
from ipaddress import ip_address
from pathlib import Path

from config.settings import environment as env
from core.money import Money

STRIPE_SECRET_KEY = env.text("STRIPE_SECRET_KEY")
env.require(
    re.match(r"[sr]k_(test|live)_|$", STRIPE_SECRET_KEY),
    "STRIPE_SECRET_KEY",
    "must start with sk_test_, rk_test_, sk_live_ or rk_live_",
)
STRIPE_WEBHOOK_SECRETS = env.items("STRIPE_WEBHOOK_SECRET")
STRIPE_API_BASE = env.stand_in_address("STRIPE_API_BASE")
STRIPE_TIMEOUT = env.number("DOMAINSEAL_STRIPE_TIMEOUT", 10, least=1, most=60)
STAND_IN_URL = env.stand_in_address("DOMAINSEAL_STAND_IN_URL")

# These hold until the Settings page is saved. Read them through `seller.settings`.
UNNAMED_SHOP, NO_SHOP_EMAIL = "DomainSeal", "shop@example.com"
SHOP_NAME = env.text("DOMAINSEAL_SHOP_NAME", UNNAMED_SHOP)
SHOP_EMAIL = env.needed_when_live("DOMAINSEAL_SHOP_EMAIL") or NO_SHOP_EMAIL
env.require(
    re.fullmatch(r"[!-~]+@[\w.-]+", SHOP_EMAIL, re.ASCII), "DOMAINSEAL_SHOP_EMAIL", "must be an address"
)
DEFAULT_FROM_EMAIL = formataddr((SHOP_NAME, SHOP_EMAIL))
SHOP_TERMS = env.parsed(
    "DOMAINSEAL_SHOP_TERMS_FILE",
    "",
    lambda path: Path(path).read_text(encoding="utf-8") if path else "",
    "the path of a readable UTF-8 text file",
)
SHOP_LEGAL_DETAILS = env.text("DOMAINSEAL_SHOP_LEGAL_DETAILS").replace("\\n", "\n")

PAYMENT_METHODS = env.items("DOMAINSEAL_PAYMENT_METHODS", "card")
# Stripe allows a session 30 minutes to 24 hours; the margins cover a slow or repeated call.
CHECKOUT_MINUTES = env.number("DOMAINSEAL_CHECKOUT_MINUTES", 35, least=32, most=1380)
MAX_UNPAID_ORDERS = env.number("DOMAINSEAL_MAX_UNPAID_ORDERS", 3, least=1, most=1_000_000_000)
API_RATE = env.text("DOMAINSEAL_API_RATE", "120/min")
env.require(
    re.fullmatch(r"[1-9]\d*/(s|sec|second|m|min|minute|h|hour|d|day)", API_RATE),
    "DOMAINSEAL_API_RATE",
    "must be like 120/min (or /sec, /hour, /day)",
)


def _limits(value: str) -> dict[str, int]:
    pairs = [] if value == "none" else [pair.split("=") for pair in value.split(",")]
    limits = [Money.from_decimal(Decimal(amount), currency.strip().upper()) for currency, amount in pairs]
    return {limit.currency: limit.minor for limit in limits}


AUTO_RELEASE_LIMITS = env.parsed(
    "DOMAINSEAL_AUTO_RELEASE_LIMITS", "USD=2000,EUR=2000,GBP=2000", _limits, "like USD=2000,EUR=1500, or none"
)
DAILY_RELEASE_CAP = env.number("DOMAINSEAL_DAILY_RELEASE_CAP", 20)
TRANSFER_LOCK_DAYS = env.number("DOMAINSEAL_TRANSFER_LOCK_DAYS", 60, most=365)
EXPIRY_MARGIN_DAYS = env.number("DOMAINSEAL_EXPIRY_MARGIN_DAYS", 15, most=365)
JOB_LEASE_SECONDS = env.number("DOMAINSEAL_JOB_LEASE_SECONDS", 120, least=1, most=3600)
RECORD_YEARS = env.number("DOMAINSEAL_RECORD_YEARS", 10, least=1, most=100)
EVENT_BODY_DAYS = env.number("DOMAINSEAL_EVENT_BODY_DAYS", 90, least=1, most=36500)

# Where names point to show their sale pages. In test mode the defaults are those that the sandbox knows.
LANDER_ADDRESSES = env.parsed(
    "DOMAINSEAL_LANDER_ADDRESSES",
    "" if env.LIVE else "127.0.0.1",
    lambda value: [str(ip_address(each)) for each in value.replace(",", " ").split()],
    "IP addresses with commas between them",
)
NAMESERVERS = [
    host.lower().removesuffix(".")
    for host in env.items("DOMAINSEAL_NAMESERVERS", "" if env.LIVE else "ns1.shop.example,ns2.shop.example")
]
env.require(
    all(re.fullmatch(r"([a-z0-9-]{1,63}\.)+[a-z][a-z0-9-]+", host) for host in NAMESERVERS),
    "DOMAINSEAL_NAMESERVERS",
    "must be like ns1.example.com,ns2.example.com",
)

METRICS_TOKEN = env.text("DOMAINSEAL_METRICS_TOKEN")
ANALYTICS_WEBHOOK_URL = env.address("DOMAINSEAL_ANALYTICS_WEBHOOK_URL")
ANALYTICS_WEBHOOK_SECRET = env.text("DOMAINSEAL_ANALYTICS_WEBHOOK_SECRET")
env.require(
    ANALYTICS_WEBHOOK_SECRET or not ANALYTICS_WEBHOOK_URL,
    "DOMAINSEAL_ANALYTICS_WEBHOOK_SECRET",
    "must be set when DOMAINSEAL_ANALYTICS_WEBHOOK_URL is",
)
env.require(
    re.fullmatch(r"(whsec_[A-Za-z0-9+/]{16,}={0,2})?", ANALYTICS_WEBHOOK_SECRET),
    "DOMAINSEAL_ANALYTICS_WEBHOOK_SECRET",
    "must be whsec_ followed by the output of `openssl rand -base64 32`",
)
ANALYTICS_WEBHOOK_WINDOW_HOURS = env.number("DOMAINSEAL_ANALYTICS_WEBHOOK_WINDOW_HOURS", 24)
AMPLITUDE_API_KEY = env.text("DOMAINSEAL_AMPLITUDE_API_KEY")
AMPLITUDE_URL = env.address("DOMAINSEAL_AMPLITUDE_URL", "https://api2.amplitude.com/2/httpapi")
ANALYTICS_ENABLED = bool(ANALYTICS_WEBHOOK_URL or AMPLITUDE_API_KEY)
