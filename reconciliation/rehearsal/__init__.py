"""Before you go live: the situations that a seller should see once, in test mode."""
