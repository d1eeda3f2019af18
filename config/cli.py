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
from config.demo.clock import follow_in_the_demo
from config.local.folder import DataFolder
from config.local.ports import DEFAULT_PORT, LOOPBACK, add_port_option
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
        # Settings are read once, so what the command line decides must be in the environment first.
        if name == "demo" and not only_help:
            stack.enter_context(demo_environment.prepared(_options(arguments).port))
        elif not os.environ.get("SITE_URL", "").strip() and (port := _web_port(name, arguments)):
            os.environ["SITE_URL"] = f"http://{LOOPBACK}:{port}"
        django.setup()
        follow_in_the_demo()
        app = get_commands().get(name)
        if app and not only_help and name not in NEED_NO_DATABASE:
            stack.enter_context(LocalServices.from_settings().running())
            if name not in ("demo", "serve") and not app.startswith("django."):
                database.prepare()
        execute_from_command_line(sys.argv)


def _web_port(name: str, arguments: list[str]) -> str:
    """The port that this command gives the web server, or else the one that it last had."""
    if name == "serve":
        options = _options(arguments)
        if "web" in options.only or options.port != DEFAULT_PORT:
            return str(options.port)
    noted = DataFolder.from_environment().web_port
    return noted.read_text() if noted.exists() else ""


def _options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(add_help=False)
    add_port_option(parser)
    parser.add_argument("--only", nargs="*", default=["web"])
    return parser.parse_known_args(arguments)[0]
