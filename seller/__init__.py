"""What the seller chooses for the shop: its look, legal texts, languages, tax and ways to pay."""
