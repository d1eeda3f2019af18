"""The `domainseal` command, which is also `manage.py`."""

import argparse
import os
import sys
from contextlib import ExitStack

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands
from django.db import OperationalError

from config import __version__, database
from config.demo import environment as demo_environment
from config.local.ports import add_port_option
from config.local.programs import ServiceError
from config.local.services import LocalServices

NEED_NO_DATABASE = {"check", "compilemessages", "help", "makemessages", "spectacular"}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    try:
        _run(sys.argv[1:] or ["help"])
    except (ImproperlyConfigured, ServiceError) as error:
        sys.exit(str(error))
    except OperationalError as error:
        sys.exit(f"The database failed: {error}\nCheck DATABASE_URL, and that PostgreSQL runs.")
    except KeyboardInterrupt:
        sys.exit(130)


def _run(arguments: list[str]) -> None:
    name = arguments[0]
    if name == "version" or "--version" in arguments:
        print(__version__)
        return
    only_help = not {"-h", "--help"}.isdisjoint(arguments)
    with ExitStack() as stack:
        # Settings are read once, so what these two commands decide must be in the environment first.
        if name == "demo" and not only_help:
            stack.enter_context(demo_environment.prepared(_port(arguments)))
        elif name == "serve" and not os.environ.get("SITE_URL"):
            os.environ["SITE_URL"] = f"http://127.0.0.1:{_port(arguments)}"
        django.setup()
        app = get_commands().get(name)
        if app and not only_help and name not in NEED_NO_DATABASE:
            stack.enter_context(LocalServices.from_settings().running())
            if name not in ("demo", "serve") and not app.startswith("django."):
                database.prepare()
        execute_from_command_line(sys.argv)


def _port(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(add_help=False)
    add_port_option(parser)
    return int(parser.parse_known_args(arguments)[0].port)
