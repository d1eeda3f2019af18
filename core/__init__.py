"""Money, encryption, the outbox and other groundwork. It knows nothing of the shop."""
