from reconciliation.models.exports import Export, Report
from reconciliation.models.runs import Finding, Run, Sighting

__all__ = ["Export", "Finding", "Report", "Run", "Sighting"]
