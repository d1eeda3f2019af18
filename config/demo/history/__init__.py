"""The months that a new demo opens with, lived through in seconds with the clock set back."""
