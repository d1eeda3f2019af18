"""The seller's registrar accounts, and which names they really hold."""
