from catalog.admin import discounts, domains

__all__ = ["discounts", "domains"]
