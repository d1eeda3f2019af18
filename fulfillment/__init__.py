"""Handing a paid name over exactly once."""
