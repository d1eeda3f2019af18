from django.db.models import Q

from orders.limits.models import Hit, Holder
from orders.people import mailbox_of
from orders.privacy.declaring import Person, PersonalData, by_mention, by_order


def _hits(person: Person) -> Q:
    mailboxes = Person(addresses=[mailbox_of(address) for address in person.addresses])
    return by_mention("subject")(mailboxes) | Q(subject__in=person.networks)


PERSONAL_DATA = (
    PersonalData(
        "counted reservations", Holder, by_order(), download=("order__number", "mailbox", "network")
    ),
    PersonalData("limits reached", Hit, _hits, expires_from="at"),
)
