"""What an order comes to. All of it is pure: `quote.py` has the sums, and each rule a file beside it."""
