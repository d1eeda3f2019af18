from typing import Any

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from django.contrib.admin.models import LogEntry
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db.models import Q

from orders.privacy.declaring import (
    Person,
    PersonalData,
    Rows,
    blank,
    by_account,
    by_address,
    by_mention,
    by_order,
    delete,
    logged,
)
from storefront.access import sessions_where
from storefront.models import ApiToken, BillingDetails, Enquiry, SignInCode, Watch
from storefront.views.sign_in import ASKED


def _sessions(person: Person) -> Q:
    accounts = {str(account) for account in person.accounts}

    def is_theirs(held: dict[str, Any]) -> bool:
        return held.get(SESSION_KEY) in accounts or held.get(ASKED, {}).get("address") in person.addresses

    return Q(pk__in=sessions_where(is_theirs) if accounts or person.addresses else [])


def _log_entries(person: Person) -> Q:
    return logged(User.objects.filter(pk__in=person.accounts)) | by_mention("object_repr")(person)


def _delete_enquiries(enquiries: Rows) -> int:
    """The admin's log calls an enquiry by its sender's address."""
    LogEntry.objects.filter(logged(enquiries)).update(object_repr="")
    return delete(enquiries)


PERSONAL_DATA = (
    PersonalData(
        "billing details",
        BillingDetails,
        by_order(),
        download=("order__number", "company", "address", "tax_id"),
        is_record=True,
    ),
    PersonalData(
        "enquiries",
        Enquiry,
        by_address(),
        _delete_enquiries,
        download=("domain__name", "created_at", "email", "message"),
        expires_from="created_at",
    ),
    PersonalData("watched names", Watch, by_account(), download=("domain__name", "language", "created_at")),
    PersonalData("API tokens", ApiToken, by_account(), download=("last_four", "created_at", "revoked_at")),
    PersonalData(
        "sign-in codes", SignInCode, by_account(), download=("sent_at", "network"), expires_from="sent_at"
    ),
    PersonalData("sign-in addresses", EmailAddress, by_account()),
    PersonalData("authenticators", Authenticator, by_account()),
    PersonalData("sessions", Session, _sessions),
    PersonalData("entries in the admin's log", LogEntry, _log_entries, blank("object_repr")),
)
