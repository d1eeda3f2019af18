"""Wires to the seller's own account. The bank statement, as staff record it, is the provider's word."""
