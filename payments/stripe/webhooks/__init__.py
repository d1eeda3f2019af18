"""Receiving Stripe's events, and setting up the endpoint that sends them."""
