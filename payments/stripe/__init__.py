"""All that speaks Stripe's language."""
