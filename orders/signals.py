"""What an order announces to the apps above it, which connect in their `tasks.py`.

Each is sent inside the transaction, so the work that a receiver queues commits with its cause.
"""

from django.dispatch import Signal

order_sealed = Signal()
"""With the new `order`."""

order_resumed = Signal()
"""With an `order` that may be able to go on, since it was paid or a case has ended, and the cause's `key`."""

milestone_reached = Signal()
"""With the `order`, the `milestone` that somebody should hear of, its `details` and the `cause`."""
