"""What a runbook is made of."""

from collections.abc import Callable
from typing import NamedTuple

from reconciliation.admin.dossier import Dossier


class If(NamedTuple):
    """A step that is shown only while the action with this key is possible, or this holds."""

    condition: str | Callable[[Dossier], object]
    text: str


# The first line says what happened. The others are the steps.
Runbook = tuple[str | If, ...]

REFUND = If("refund", "To give the money back, refund it in full. The case closes once Stripe has done so.")
