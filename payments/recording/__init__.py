"""Turning the provider's word into payments, refunds, disputes and cases."""
