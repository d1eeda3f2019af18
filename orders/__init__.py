"""The sealed order, its states, timeline and cases."""
