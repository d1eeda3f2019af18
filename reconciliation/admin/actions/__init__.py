"""Everything that staff can do from a case, an order or a payment. Each action is one call to a use case."""

from reconciliation.admin.actions import cases, hand_over, leases, money
from reconciliation.admin.actions.action import Action, Submission

__all__ = ["ACTIONS", "DECISIONS", "Action", "Submission"]

# In the order in which a page offers them.
DECISIONS = (
    *money.GO_ON,
    *leases.DECISIONS,
    *hand_over.DECISIONS,
    *money.RECORD,
    *cases.RETRY,
    *money.SETTLE,
    *cases.CLOSE,
)
ACTIONS = {action.key: action for action in (*DECISIONS, *cases.ROUTINE)}
