"""What the seller chooses for the shop: its name, look, legal texts and languages."""
