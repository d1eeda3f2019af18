"""For each reason: what it means, and those steps that apply to the case at hand."""

from collections.abc import Collection

from orders.models import ReviewCase
from orders.reasons import Reason
from payments.wire.provider import WIRE
from reconciliation.admin.dossier import Dossier
from reconciliation.admin.runbooks import hand_over, leases, marketplaces, money, upkeep, wires
from reconciliation.admin.runbooks.steps import If, Runbook

RUNBOOKS = money.RUNBOOKS | hand_over.RUNBOOKS | leases.RUNBOOKS | marketplaces.RUNBOOKS | upkeep.RUNBOOKS

AT_THE_REGISTRAR = frozenset(
    {
        Reason.MANUAL_TRANSFER,
        Reason.NAME_UNAVAILABLE,
        Reason.PUSH_UNKNOWN,
        Reason.TRANSFER_PROBLEM,
        Reason.WRONG_DESTINATION,
        Reason.RECALL,
        Reason.RESTORED,
    }
)
"""These send staff to a registrar, where in test mode no real name may be touched."""


def runbook_of(case: ReviewCase, dossier: Dossier) -> Runbook:
    is_wire = dossier.balance and dossier.balance.payment.provider == WIRE
    return (wires.RUNBOOKS if is_wire and case.reason in wires.RUNBOOKS else RUNBOOKS)[case.reason]


def steps_for(dossier: Dossier, possible: Collection[str]) -> list[str]:
    """`possible` has the keys of the actions that fit."""

    def applies(step: If) -> object:
        return step.condition in possible if isinstance(step.condition, str) else step.condition(dossier)

    steps = runbook_of(dossier.case, dossier)[1:] if dossier.case else ()
    return [
        step.text if isinstance(step, If) else step
        for step in steps
        if not isinstance(step, If) or applies(step)
    ]
