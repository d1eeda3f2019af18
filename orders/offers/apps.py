from django.apps import AppConfig


class OffersConfig(AppConfig):
    name = "orders.offers"
    label = "offers"
