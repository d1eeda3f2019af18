"""Limits follow the person, not the address that they typed.

`holds` limits what can be reserved without paying. `hits` keeps what the seller is told.
"""
