"""Invoices and credit notes: which are due, their numbers, and their PDFs."""
