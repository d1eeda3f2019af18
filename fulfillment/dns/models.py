from typing import Any

from django.db import models
from django.db.models import Q

from catalog.models import Domain, RegistrarAccount
from fulfillment.registrars.base import Nameservers
from orders.messages import MessageKind, worded
from orders.models import Order


class Hindrance(MessageKind):
    """Why a change of nameservers is not done, when no call to the registrar failed."""

    NOT_OURS = "nameservers_not_ours", "The name is paid for or sold, so the shop leaves it alone."
    OTHER_ACCOUNT = "nameservers_other_account", "The name has left this registrar account."
    NOT_SHOWN = "nameservers_not_shown", "The registrar does not show the new nameservers."
    SLOW = "nameservers_slow", "The registrar was too slow to be asked."


class NameserverChange(models.Model):
    """The last change that was asked for a name, and the nameservers that it can go back to."""

    class State(models.TextChoices):
        WAITING = "waiting", "Waiting"
        DONE = "done", "Done"
        REFUSED = "refused", "Not changed"
        UNKNOWN = "unknown", "Cannot tell"
        CALLED_OFF = "called_off", "Called off"

    domain = models.OneToOneField(Domain, models.CASCADE, primary_key=True, related_name="+")
    account = models.ForeignKey(RegistrarAccount, models.SET_NULL, null=True, related_name="+")
    # The order whose flow asked. With none, the seller did.
    order = models.ForeignKey(Order, models.PROTECT, null=True, related_name="+")
    # Counts the requests, so that work on an earlier one cannot settle a later one.
    version = models.PositiveIntegerField(default=0)
    asked_at = models.DateTimeField(null=True)
    puts_back = models.BooleanField(default=False)
    state = models.TextField(choices=State, default=State.CALLED_OFF)
    problem = models.JSONField(null=True)

    # Each is a `Nameservers`. The last two are from before the seller's changes, and before an order's.
    wanted = models.JSONField(null=True)
    last_sent = models.JSONField(null=True)
    before = models.JSONField(null=True)
    before_order = models.JSONField(null=True)

    # Something may have reached the registrar that no read has shown yet.
    in_doubt = models.BooleanField(default=False)
    # The registrar said yes to this request, so only reading is left.
    accepted = models.BooleanField(default=False)
    tries = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(null=True)
    # The account's other names wait until then.
    rest_until = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()
        indexes = (
            models.Index(name="nameservers_due", fields=["account", "due_at"], condition=Q(state="waiting")),
            models.Index(name="nameservers_rest", fields=["account", "rest_until"]),
            models.Index(name="nameservers_by_state", fields=["state"]),
        )

    def __str__(self) -> str:
        return f"{self.domain}: {self.state}"

    @property
    def hosts(self) -> tuple[str, ...]:
        return revived(self.wanted).hosts if self.wanted else ()

    @property
    def old_hosts(self) -> tuple[str, ...]:
        """What the seller can put back."""
        kept = self.before or self.before_order
        return revived(kept).hosts if kept else ()

    @property
    def why(self) -> str:
        """For staff."""
        return worded(self.problem, {}) if self.problem else ""


class DnsCheck(models.Model):
    """What the public DNS said of a name when it was last asked. None stands for "cannot tell"."""

    domain = models.OneToOneField(Domain, models.CASCADE, primary_key=True, related_name="+")
    at = models.DateTimeField()
    due_at = models.DateTimeField(db_index=True)
    points_here = models.BooleanField(null=True, db_index=True)
    addresses = models.JSONField(default=list)
    # The name itself points here, and the two above are of `www`.
    is_about_www = models.BooleanField(default=False)
    is_signed = models.BooleanField(null=True)  # It has a DS record.
    has_mx = models.BooleanField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.domain} at {self.at}"


def revived(stored: Any) -> Nameservers:
    hosts, registrars_own = stored
    return Nameservers(tuple(hosts), registrars_own)
