"""What buyers and staff can do during a hand-over."""
