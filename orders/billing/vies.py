"""Asking the European Commission's VIES whether a VAT id is in force, through its REST interface."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import httpx
import structlog
from django.conf import settings
from django.utils import timezone

from core import bulkhead
from orders.models.billing import VatStatus

log = structlog.get_logger(__name__)

ADDRESS = "https://ec.europa.eu/taxation_customs/vies/rest-api"
TIMEOUT = 8
WITHHELD = "---"


@dataclass(frozen=True)
class VatCheck:
    status: VatStatus = VatStatus.NOT_ASKED
    at: datetime | None = None
    # Some countries do not give these two.
    name: str = ""
    address: str = ""
    reference: str = ""


def check(vat_id: str, asked_by: str) -> VatCheck:
    """Both ids are well formed. Only a plain yes or no is an answer. Call it under no lock."""
    question = {"countryCode": vat_id[:2], "vatNumber": vat_id[2:]}
    answer = _ask(question | {"requesterMemberStateCode": asked_by[:2], "requesterNumber": asked_by[2:]})
    if "INVALID_REQUESTER_INFO" in str(answer.get("errorWrappers")):
        # The seller's own id is not in VIES. The buyer's can still be checked, but with no reference.
        answer = _ask(question)
    is_valid = answer.get("valid")
    has_failed = answer.get("errorWrappers") or answer.get("userError") not in (None, "VALID", "INVALID")
    if has_failed or not isinstance(is_valid, bool):
        log.warning("vies could not tell", country=vat_id[:2])
        return VatCheck(VatStatus.CANNOT_TELL, timezone.now())
    particulars = (_text(answer.get(key)) for key in ("name", "address", "requestIdentifier"))
    return VatCheck(VatStatus.VALID if is_valid else VatStatus.UNKNOWN, timezone.now(), *particulars)


def _ask(question: dict[str, str]) -> dict[str, Any]:
    """VIES reports its errors in the body, also under status 200."""
    address = f"{settings.STAND_IN_URL}/vies" if settings.STAND_IN_URL and not settings.LIVE else ADDRESS
    try:
        with bulkhead.calling("VIES"):
            response = httpx.post(f"{address}/check-vat-number", json=question, timeout=TIMEOUT)
        answer = response.json()
    except (httpx.HTTPError, bulkhead.NotCalled, ValueError):
        return {}
    return answer if isinstance(answer, dict) and (response.is_success or "valid" not in answer) else {}


def _text(value: object) -> str:
    return value.replace("\0", "").strip()[:500] if isinstance(value, str) and value != WITHHELD else ""
