import pgtrigger
from django.db import models
from django.db.models import Q
from django.utils import timezone

from catalog.models import RegistrarAccount
from fulfillment.custody import models as custody_models  # noqa: F401  Django looks for models only here.
from fulfillment.dns import models as dns_models  # noqa: F401
from fulfillment.registrars.directory import KNOWN
from orders.models import Order


class Transfer(models.Model):
    """The hand-over of one order's name. It exists once the release gate has passed."""

    class Stage(models.TextChoices):
        DESTINATION = "destination", "Waiting for the buyer to say where"
        PREPARING = "preparing", "Preparing"
        READY = "ready", "Code ready"
        PUSHING = "pushing", "Sending the push"
        RELEASED = "released", "Released to the buyer"
        COMPLETE = "complete", "Complete"
        WITHDRAWING = "withdrawing", "Being taken back"
        WITHDRAWN = "withdrawn", "Withdrawn"

    class Way(models.TextChoices):
        CODE = "code", "Transfer code"
        PUSH = "push", "Push to an account"

    class Proof(models.TextChoices):
        RDAP = "rdap", "The registry's public record shows the name at the buyer's registrar"
        REGISTRAR = "registrar", "The registrar shows that the push was accepted"
        BUYER = "buyer", "The buyer confirmed having the name"
        STAFF = "staff", "The seller's staff confirmed the transfer"

    order = models.OneToOneField(Order, models.PROTECT, related_name="transfer")
    # Passed the gate with nobody's approval, and so counts against the daily cap.
    automatic = models.BooleanField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    stage = models.TextField(choices=Stage.choices, default=Stage.DESTINATION)
    stage_since = models.DateTimeField(default=timezone.now)
    # Rises with each move, so that a worker cannot act on what it saw before a slow call.
    revision = models.PositiveIntegerField(default=0)

    # None when staff hand the name over by hand.
    account = models.ForeignKey(RegistrarAccount, models.PROTECT, null=True, related_name="transfers")
    # The seller's and the buyer's registrar: a key of the directory, or a name as somebody typed it.
    holder = models.TextField(default="")
    destination = models.TextField(default="")
    recipient = models.TextField(default="")
    way = models.TextField(choices=Way.choices, default="")

    snapshot = models.JSONField(null=True)
    encrypted_code = models.TextField(default="")
    # The code that the buyer had seen when the hand-over was withdrawn, encrypted. Nobody else may get it.
    recalled_code = models.TextField(default="", db_default="")
    code_expires_at = models.DateTimeField(null=True)
    # The point of no return: the code was shown, or a push was sent or cleared.
    exposed_at = models.DateTimeField(null=True)
    clearance_until = models.DateTimeField(null=True)
    move_pending = models.BooleanField(default=False)
    # Since when the registry, or a registrar that refuses our key, has left us unable to tell.
    unanswered_since = models.DateTimeField(null=True)
    # Since when, in this stage, the registrar has said that the name may be busy with another change.
    busy_since = models.DateTimeField(null=True)
    # The shop looks for proof less and less often after this, or after the stage began.
    buyer_acted_at = models.DateTimeField(null=True)
    claimed_at = models.DateTimeField(null=True)
    claim_doubted_at = models.DateTimeField(null=True)

    proof = models.TextField(choices=Proof.choices, default="")
    proof_detail = models.JSONField(default=dict)

    class Meta:
        default_permissions = ()
        constraints = (
            models.CheckConstraint(condition=~Q(stage="complete", proof=""), name="complete_needs_proof"),
        )
        triggers = (
            pgtrigger.Protect(name="transfers_are_kept", operation=pgtrigger.Delete),
            pgtrigger.Protect(
                name="proof_is_final",
                operation=pgtrigger.UpdateOf("stage", "proof", "proof_detail"),  # type: ignore[no-untyped-call]
                condition=pgtrigger.Q(old__stage="complete"),
            ),
        )

    def __str__(self) -> str:
        return f"Transfer of {self.order}"

    @property
    def destination_label(self) -> str:
        return label_of(self.destination)

    @property
    def holder_label(self) -> str:
        return label_of(self.holder)


def label_of(registrar: str) -> str:
    return KNOWN[registrar].label if registrar in KNOWN else registrar


class Step(models.Model):
    """One call that changes something at a registrar. The row is committed before the call is made."""

    class Action(models.TextChoices):
        UNLOCK = "unlock"
        LOCK = "lock"
        PUSH = "push"

    class Outcome(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        NOT_DONE = "not_done"
        REFUSED = "refused"
        UNKNOWN = "unknown"
        RULED_OUT = "ruled_out"

    transfer = models.ForeignKey(Transfer, models.PROTECT, related_name="steps")
    action = models.TextField(choices=Action.choices)
    revision = models.PositiveIntegerField()
    intended_at = models.DateTimeField(default=timezone.now)
    outcome = models.TextField(choices=Outcome.choices, default=Outcome.PENDING)
    # A message: the push's receipt, or why the call failed.
    detail = models.JSONField(default=dict)

    class Meta:
        default_permissions = ()
        ordering = ("id",)
        constraints = (
            models.UniqueConstraint(
                fields=["transfer"],
                condition=Q(action="push", outcome__in=["pending", "done", "unknown"]),
                name="one_push_that_may_count",
            ),
        )
        triggers = (pgtrigger.Protect(name="steps_are_kept", operation=pgtrigger.Delete),)

    def __str__(self) -> str:
        return f"{self.action}: {self.outcome}"
