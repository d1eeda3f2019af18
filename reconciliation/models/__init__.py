from reconciliation.models.exports import Export, Report
from reconciliation.models.rehearsals import CheckoutReturn, Rehearsal
from reconciliation.models.runs import Finding, Run, Sighting

__all__ = ["CheckoutReturn", "Export", "Finding", "Rehearsal", "Report", "Run", "Sighting"]
