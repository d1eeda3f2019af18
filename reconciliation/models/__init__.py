from reconciliation.models.leases import Lease
from reconciliation.models.rehearsals import CheckoutReturn, Rehearsal
from reconciliation.models.runs import Finding, Run, Sighting

__all__ = ["CheckoutReturn", "Finding", "Lease", "Rehearsal", "Run", "Sighting"]
