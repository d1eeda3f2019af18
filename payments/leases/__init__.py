"""Collecting a lease: the card that may be charged, the monthly charge, arrears and an early end."""
