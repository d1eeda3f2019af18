"""Comparing the shop with Stripe, the audit, and the review queue in the admin."""
