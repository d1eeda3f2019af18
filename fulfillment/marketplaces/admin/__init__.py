from fulfillment.marketplaces.admin import accounts, domains

__all__ = ["accounts", "domains"]
