from django.apps import AppConfig


class LimitsConfig(AppConfig):
    name = "orders.limits"
    label = "limits"
