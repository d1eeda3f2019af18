"""Taking money for an order, recording what became of it, and giving it back."""
