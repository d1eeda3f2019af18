from orders.catalog.models.account import RegistrarAccount
from orders.catalog.models.discount import DiscountCode, DiscountError
from orders.catalog.models.domain import (
    INTERNATIONAL,
    MAX_DESCRIPTION,
    MAX_REGISTRAR,
    REHEARSED,
    Domain,
    DomainChange,
    DomainQuerySet,
    Hold,
    StatusReason,
)
from orders.catalog.models.upload import Upload

__all__ = [
    "INTERNATIONAL",
    "MAX_DESCRIPTION",
    "MAX_REGISTRAR",
    "REHEARSED",
    "DiscountCode",
    "DiscountError",
    "Domain",
    "DomainChange",
    "DomainQuerySet",
    "Hold",
    "RegistrarAccount",
    "StatusReason",
    "Upload",
]
