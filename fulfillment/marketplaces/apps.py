from django.apps import AppConfig


class MarketplacesConfig(AppConfig):
    name = "fulfillment.marketplaces"
    label = "marketplaces"
