"""What the catalogue announces to the apps above it, which connect in their `tasks.py`.

Each is sent inside the transaction, so the work that a receiver queues commits with its cause.
"""

from django.dispatch import Signal

availability_changed = Signal()
"""With the locked `domains` that went off sale or came back."""
