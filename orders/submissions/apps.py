from django.apps import AppConfig


class SubmissionsConfig(AppConfig):
    name = "orders.submissions"
    label = "submissions"
