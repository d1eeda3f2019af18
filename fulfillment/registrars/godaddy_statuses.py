"""What GoDaddy's two hundred statuses say about custody. One that fits no pattern cannot tell.

The specification explains only their first words, so the rest is read from their names.
"""

from fnmatch import fnmatchcase
from functools import lru_cache

_NOT_HELD = """
    PENDING_DNS PENDING_DNS_ACTIVE PENDING_DNS_INACTIVE

    CANCELLED* CONFISCATED DELETED_* EXPIRED_REASSIGNED OWNERSHIP_CHANGED REPOSSESSED REVERTED TRANSFERRED*
    UPDATED_OWNERSHIP* PENDING_DROP_* PENDING_EPP_DELETE FAILED_DROP_*

    FAILED EXCLUDED* RESERVED* AWAITING_CLAIM_ACK AWAITING_PAYMENT AWAITING_DOCUMENT_UPLOAD
    AWAITING_FAILED_TRANSFER_* *_TRANSFER_IN *_TRANSFER_IN_* *_BACKORDER_CAPTURE *_EPP_CREATE *_FIREHOSE
    *_LANDRUSH *_PREMIUM *_PREMUIM *_REGISTRATION *_SETUP *_SETUP_* PENDING_SUBMIT_*
"""  # Only its DNS is there; it has left; or it has yet to arrive, if it ever does.

_MOVABLE = """
    ACTIVE PENDING_APPLY_RENEWAL_CREDITS PENDING_EPP_UPDATE PENDING_GET_* PENDING_RECONCILE PENDING_RENEWAL
    PENDING_RENEW_INFINITE PENDING_RENEW_WITHOUT_RECEIPT PENDING_SEND_AUTH_CODE PENDING_UPDATE
    PENDING_UPDATE_API PENDING_UPDATE_API_RESPONSE PENDING_UPDATE_AUTH PENDING_UPDATE_DNS
    PENDING_UPDATE_DNS_SECURITY
"""  # All is well, or routine work is under way, such as our own unlock.

_FROZEN = """
    DISABLED* EXPIRED* HELD* LOCKED* PARKED* SUSPENDED* UNLOCKED* UNPARKED* *_HELD *_DATA_QUALITY
    PENDING_BLOCKED_* PENDING_ESCALATION_* PENDING_FRAUD_* PENDING_HOLD_* PENDING_LOCK_* PENDING_PARK*
    PENDING_REMOVAL* PENDING_RENEW_LOCKED PENDING_UPDATE_REPO PENDING_FAILED_UPDATE_API

    *_EXPIRATION* PENDING_EXPIRE* *_REDEMPTION* *_RESTORATION*

    AWAITING_DOCUMENT_AFTER_* PENDING_DOCUMENT_* *_VERIFICATION_*

    PENDING_TRANSFER PENDING_TRANSFER_OUT* *_COO *_COO_* *_REGISTRANT *_REGISTRANT_PROFILE
    PENDING_UPDATE_ACCOUNT PENDING_UPDATE_CONTACTS* PENDING_UPDATE_ELIGIBILITY PENDING_UPDATE_EPP_CONTACTS
    PENDING_UPDATE_MEMBERSHIP PENDING_UPDATE_OWNERSHIP*
"""  # It is on hold; has expired; awaits verification; or is changing hands or contacts.


def is_not_held(status: str) -> bool:
    return _fits(status, _NOT_HELD) and not status.startswith("PENDING_TRANSFER_OUT")


def is_movable(status: str) -> bool | None:
    if _fits(status, _MOVABLE):
        return True
    return False if _fits(status, _FROZEN) else None


@lru_cache
def _fits(status: str, patterns: str) -> bool:
    return any(fnmatchcase(status, pattern) for pattern in patterns.split())
