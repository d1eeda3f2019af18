from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from config.demo import running
from config.local.ports import add_port_option


class Command(BaseCommand):
    help = "Run the shop on loopback with sample names and a stand-in for Stripe, the registrars and e-mail."

    def add_arguments(self, parser: CommandParser) -> None:
        add_port_option(parser)
        parser.add_argument("--no-history", action="store_true", help="begin a new demo with no past sales")

    def handle(self, *, port: int, no_history: bool, **options: Any) -> None:
        if not settings.DATA_FOLDER.demo_settings.exists():
            raise CommandError("Start the demo with `domainseal demo`, which gives it settings of its own.")
        running.run(port, with_history=not no_history)
