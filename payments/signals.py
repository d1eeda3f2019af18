"""What this app announces to the apps above it, which connect in their `tasks.py`.

Each is sent inside the transaction, so the work that a receiver queues commits with its cause.
"""

from django.dispatch import Signal

payment_accepted = Signal()
"""With the `payment` that has become the purchase of its instalments."""

refund_changed = Signal()
"""With a `refund` that is new or has a new status."""

payout_changed = Signal()
"""With the `payout_id` that the event `event_id` is about."""

sessions_refused = Signal()
"""With the moment `since` which Stripe has refused to make any Checkout Session."""

buyer_came_back = Signal()
"""With the `order` whose buyer has returned from Checkout."""

payment_undone = Signal()
"""With a `payment` that was a purchase, and has gone back or never came."""
