from django.contrib.admin.models import LogEntry
from django.db.models import Q

from orders.models import Order, ReviewCase
from orders.privacy.declaring import Person, PersonalData, blank, logged
from payments.models import Payment


def _decisions(person: Person) -> Q:
    return (
        logged(Order.objects.filter(pk__in=person.orders))
        | logged(ReviewCase.objects.filter(order__in=person.orders))
        | logged(Payment.objects.filter(order__in=person.orders))
    )


PERSONAL_DATA = (PersonalData("notes in the admin's log", LogEntry, _decisions, blank("change_message")),)
