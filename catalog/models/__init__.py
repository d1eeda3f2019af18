from catalog.models.account import RegistrarAccount
from catalog.models.discount import DiscountCode, DiscountError
from catalog.models.domain import (
    MAX_CATEGORY,
    MAX_DESCRIPTION,
    MAX_REGISTRAR,
    Domain,
    DomainQuerySet,
    Hold,
    StatusReason,
)
from catalog.models.domain_indexes import INTERNATIONAL, MAX_CATEGORIES
from catalog.models.history import DomainChange
from catalog.models.interest import DailyVisits, Interest
from catalog.models.upload import Upload

__all__ = [
    "INTERNATIONAL",
    "MAX_CATEGORIES",
    "MAX_CATEGORY",
    "MAX_DESCRIPTION",
    "MAX_REGISTRAR",
    "DailyVisits",
    "DiscountCode",
    "DiscountError",
    "Domain",
    "DomainChange",
    "DomainQuerySet",
    "Hold",
    "Interest",
    "RegistrarAccount",
    "StatusReason",
    "Upload",
]
