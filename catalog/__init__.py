"""The names for sale: their rules, prices, discounts, import, export and search."""
