"""What offers announce to the apps above them, which connect in their `tasks.py`.

Each is sent inside the transaction and under the name's lock, so the work that a receiver queues commits
with its cause.
"""

from django.dispatch import Signal

name_reserved = Signal()
"""With the accepted `offer` that now holds its name."""

reservation_ended = Signal()
"""With the `offer` that no longer does. The name may be free again, or held by an order, or off sale."""
