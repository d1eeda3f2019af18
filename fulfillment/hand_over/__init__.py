"""The steps from the release gate to the point of no return, and taking them back."""
