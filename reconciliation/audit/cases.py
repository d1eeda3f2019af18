"""The daily audit, which turns each broken rule into a case."""

from collections import Counter, defaultdict

from core.outbox.lease import fenced
from orders.cases import close_cases, open_case
from orders.reasons import Reason, Resolution
from reconciliation.audit import INVARIANTS, violations

EXAMPLES = 20


def audit_into_cases() -> None:
    """One case for each broken rule, however many records break it."""
    counts: Counter[str] = Counter()
    examples: dict[str, list[str]] = defaultdict(list)
    for violation in violations():
        counts[violation.key] += 1
        # The same records must give the same evidence, or a dismissed case would come back.
        examples[violation.key] = sorted([*examples[violation.key], violation.subject])[:EXAMPLES]
    with fenced():
        for invariant in INVARIANTS:
            if count := counts[invariant.key]:
                evidence = {"rule": invariant.key, "count": count, "examples": examples[invariant.key]}
                open_case(Reason.AUDIT, invariant.key, evidence=evidence)
            else:
                close_cases(Reason.AUDIT, invariant.key, Resolution.RULE_HOLDS)
