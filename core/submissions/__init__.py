"""A form takes effect once, and only on the facts that its page showed.

`middleware` gives a repeat the first answer. `seen` is what a use case compares under its lock.
"""
