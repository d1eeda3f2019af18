"""Orders that are paid by bank: what the buyer is to send, and money that Stripe holds for them."""
