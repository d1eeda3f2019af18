"""Erasing a person's data, and giving them a copy. Each app says what it holds in its `personal_data.py`."""
