"""From an e-mail address to all that is somebody's."""

from contextlib import suppress
from typing import Any

import idna
from django.contrib.auth.models import User
from django.db.models import Q

from orders.models import Order
from orders.people import AddressField
from orders.privacy.declaring import Person, declared


def spellings_of(email: str) -> list[str]:
    """The shop's own spelling comes first. A form may have stored an international host as it was typed."""
    address = AddressField().clean(email)
    mailbox, _, host = address.rpartition("@")
    with suppress(UnicodeError):
        host = idna.decode(host)
    return list(dict.fromkeys([address, f"{mailbox}@{host}"]))


def accounts_of(addresses: list[str]) -> list[User]:
    """Among them are erased accounts whose sales' records still have the address."""
    buyers = list(Order.objects.filter(buyer_email__in=addresses).values_list("buyer", flat=True))
    return list(User.objects.filter(Q(username__in=addresses) | Q(pk__in=buyers)).order_by("pk"))


def copy_for(user: User) -> dict[str, list[dict[str, Any]]]:
    """What the user may download."""
    addresses = spellings_of(user.email) if user.email else []
    accounts = [user.pk, *(each.pk for each in accounts_of(addresses))]
    orders = list(Order.objects.filter(buyer__in=accounts).values_list("pk", flat=True))
    person = Person(addresses, accounts, orders)
    return {
        data.name.replace(" ", "_"): [
            {column.rpartition("__")[2]: value for column, value in row.items()}
            for row in data.of(person).order_by("pk").values(*data.download)
        ]
        for data in sorted(declared(), key=lambda data: data.name)
        if data.download
    }
