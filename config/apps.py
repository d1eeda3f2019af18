from django.apps import AppConfig

import config.celery  # noqa: F401 (the apps' shared tasks bind to it)


class Config(AppConfig):
    name = "config"
