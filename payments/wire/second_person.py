"""Whoever records a wire does not also approve its release, unless the shop has nobody else."""

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from orders.reasons import Reason
from orders.resolution import Matter, require
from payments.models import WireEntry
from payments.wire.provider import WIRE


def require_second_person(about: Matter, staff: User) -> None:
    if not (about.order and about.case and about.case.reason == Reason.RELEASE_APPROVAL):
        return
    wires = [
        each.payment_id for each in about.order.payments.all() if each.accepted and each.provider == WIRE
    ]
    received = WireEntry.objects.filter(kind=WireEntry.Kind.RECEIVED, payment_id__in=wires)
    recorders = list(received.values_list("recorded_by", flat=True))
    if staff.pk not in recorders:
        return
    others = ModelBackend().with_perm("orders.approve_release").filter(is_staff=True)
    # Where everybody has recorded one of a lease's wires, the latest decides.
    independent = others.exclude(pk__in=recorders).exists()
    has_colleague = independent or (staff.pk == recorders[-1] and others.exclude(pk=staff.pk).exists())
    require(
        not has_colleague, _("You recorded the wire, so a colleague must check the statement and approve.")
    )
