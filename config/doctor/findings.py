from dataclasses import dataclass
from enum import StrEnum

from payments.stripe import gateway

STRIPE_ERRORS = (gateway.StripeUnavailable, gateway.StripeRefused)
START_WORKERS = "Start or restart `domainseal serve`, with its workers and beat."


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "FAILED"


@dataclass(frozen=True)
class Finding:
    level: Level
    found: str
    remedy: str = ""
