"""The `domainseal` command, which is also `manage.py`."""

import os
import sys

from django.conf import settings
from django.core.management import execute_from_command_line

from config.local.services import LocalServices


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    with LocalServices(settings.DATA_FOLDER, settings.LOCAL_POSTGRES, settings.LOCAL_REDIS).running():
        execute_from_command_line(sys.argv)
