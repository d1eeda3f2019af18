"""What the money came to: invoices, payouts, the ledger, reports and the export to analytics."""
