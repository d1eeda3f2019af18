"""Decisions about a lease."""

from fulfillment.leases import nameservers
from payments.leases import ending
from reconciliation.admin.actions.action import DECIDE, HAND_OVER, Action

DECISIONS = (
    Action(
        "end_lease",
        "End the lease",
        DECIDE,
        ending.may_end,
        lambda sent: ending.end_by_staff(sent.decision),
        "For good. Charges stop, you keep what was paid, and the name goes back on sale.",
        "Nothing more is charged. The order closes once no payment or case of it is open.",
    ),
    Action(
        "approve_nameservers",
        "Approve the nameservers",
        HAND_OVER,
        nameservers.may_approve,
        lambda sent: nameservers.approve(sent.decision),
        "The name's website and mail become the buyer's. The name itself stays yours.",
        "Approved. The shop sets them, or a new case asks you to.",
    ),
    Action(
        "decline_nameservers",
        "Decline",
        HAND_OVER,
        nameservers.may_decline,
        lambda sent: nameservers.decline(sent.decision),
        "Nothing changes. The buyer is told, but not your note.",
        "Declined.",
    ),
    Action(
        "nameservers_set",
        "I have set them",
        HAND_OVER,
        nameservers.may_confirm_set,
        lambda sent: nameservers.confirm_set(sent.decision),
        "The buyer is told that the name has their nameservers.",
        "The buyer is being told.",
    ),
    Action(
        "nameservers_restored",
        "I have put mine back",
        HAND_OVER,
        nameservers.may_confirm_restored,
        lambda sent: nameservers.confirm_restored(sent.decision),
        "The order lets the name go.",
        "The order no longer holds the name.",
    ),
)
