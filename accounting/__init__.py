"""What the money came to: reports, and the export to analytics."""
